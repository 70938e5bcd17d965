/* papi.rec. The code of a native event means something only in the process that recorded it, so
 * those stay numbers. */
#include "write/starpu_files/format.h"

#define FIRST_PRESET 0x80000000U

static const char *const presets[] = {
    "L1_DCM",  "L1_ICM",  "L2_DCM",  "L2_ICM",  "L3_DCM",  "L3_ICM",  "L1_TCM",  "L2_TCM",
    "L3_TCM",  "CA_SNP",  "CA_SHR",  "CA_CLN",  "CA_INV",  "CA_ITV",  "L3_LDM",  "L3_STM",
    "BRU_IDL", "FXU_IDL", "FPU_IDL", "LSU_IDL", "TLB_DM",  "TLB_IM",  "TLB_TL",  "L1_LDM",
    "L1_STM",  "L2_LDM",  "L2_STM",  "BTAC_M",  "PRF_DM",  "L3_DCH",  "TLB_SD",  "CSR_FAL",
    "CSR_SUC", "CSR_TOT", "MEM_SCY", "MEM_RCY", "MEM_WCY", "STL_ICY", "FUL_ICY", "STL_CCY",
    "FUL_CCY", "HW_INT",  "BR_UCN",  "BR_CN",   "BR_TKN",  "BR_NTK",  "BR_MSP",  "BR_PRC",
    "FMA_INS", "TOT_IIS", "TOT_INS", "INT_INS", "FP_INS",  "LD_INS",  "SR_INS",  "BR_INS",
    "VEC_INS", "RES_STL", "FP_STAL", "TOT_CYC", "LST_INS", "SYC_INS", "L1_DCH",  "L2_DCH",
    "L1_DCA",  "L2_DCA",  "L3_DCA",  "L1_DCR",  "L2_DCR",  "L3_DCR",  "L1_DCW",  "L2_DCW",
    "L3_DCW",  "L1_ICH",  "L2_ICH",  "L3_ICH",  "L1_ICA",  "L2_ICA",  "L3_ICA",  "L1_ICR",
    "L2_ICR",  "L3_ICR",  "L1_ICW",  "L2_ICW",  "L3_ICW",  "L1_TCH",  "L2_TCH",  "L3_TCH",
    "L1_TCA",  "L2_TCA",  "L3_TCA",  "L1_TCR",  "L2_TCR",  "L3_TCR",  "L1_TCW",  "L2_TCW",
    "L3_TCW",  "FML_INS", "FAD_INS", "FDV_INS", "FSQ_INS", "FNV_INS", "FP_OPS",  "SP_OPS",
    "DP_OPS",  "VEC_SP",  "VEC_DP",  "REF_CYC"};

static void format_papi(const void *context, const void *entries, size_t count, GString *out)
{
    const StarpuSideContext *side = context;
    for (const StarpuPapiEntry *entry = entries; count-- > 0; entry++) {
        char *p = put_job_line(text_reserve(out, ENTRY_ROOM), "JobId: ", side->prefix, entry->job);
        uint32_t preset = entry->code - FIRST_PRESET;
        if (preset < G_N_ELEMENTS(presets))
            p = put_string(put_string(p, "Event: PAPI_"), presets[preset]);
        else
            p = put_hex(put_string(p, "Event: 0x"), entry->code, 1);
        text_commit(out, put_char(put_signed_line(p, "\nValue: ", entry->value), '\n'));
    }
}

const StarpuSideFormat papi_format = {.format = format_papi, .entry_size = sizeof(StarpuPapiEntry)};
