#include "read/ovni/rules.h"

/* Until December 2021, NODES had another name and letter. */
enum { EARLY_NODES = 'L' };

/* Points the index at the rule that is about to be added. A `letter` of 0 means any letter. */
static void rules_index(OvniRules *rules, char model, char category, char letter)
{
    for (int each = letter ? letter : '!'; each <= (letter ? letter : '~'); each++) {
        uint8_t letters[] = {(uint8_t)model, (uint8_t)category, (uint8_t)each};
        rules->index[rules_key(letters)] = (uint16_t)rules->count;
    }
}

static bool moves_subsystem(const OvniRule *rule, OvniVersion version)
{
    if (rule->action == ACTION_PAUSE || rule->action == ACTION_RESUME)
        return version <= OVNI_VERSION_1_0;
    return rule->action == ACTION_RUN || rule->action == ACTION_END ||
           (rule->model < TASK_MODELS && rule->channel == ovni_task_models[rule->model].subsystem);
}

static void rules_add(OvniRules *rules, OvniVersion version, OvniRule rule, char category,
                      char letter)
{
    const OvniModel *model = &models[rule.model];
    g_assert(rules->count < RULES_MAX);
    rule.forbidden = (uint8_t)~model->when;
    rule.moves_subsystem = moves_subsystem(&rule, version);
    rules_index(rules, model->letter, category, letter);
    if (version == OVNI_VERSION_2021 && rule.model == MODEL_NODES)
        rules_index(rules, EARLY_NODES, category, letter);
    rules->all[rules->count++] = rule;
}

static void rules_add_channel(OvniRules *rules, OvniVersion version, OvniChannelId id)
{
    const OvniChannel *channel = &fixed_channels[id];
    for (const OvniChannelValue *meaning = channel->values; meaning && meaning->label; meaning++) {
        const char *events = meaning->events;
        if (!*events || (meaning->before && version >= meaning->before))
            continue;
        OvniRule rule = {.action = events[2] ? ACTION_PUSH : ACTION_SET,
                         .argument = meaning->value,
                         .channel = (uint8_t)id,
                         .model = (uint8_t)channel->model,
                         .meaning = meaning};
        rules_add(rules, version, rule, events[0], events[1]);
        rule.action = ACTION_POP;
        if (events[2])
            rules_add(rules, version, rule, events[0], events[2]);
    }
}

OvniRules *rules_new(OvniVersion version)
{
    OvniRules *rules = g_new0(OvniRules, 1);
    rules->all[rules->count++].model = MODEL_OVNI;
    for (OvniModelId model = 0; model < MODELS; model++) {
        const OvniSpecialEvent *special =
            model_exists(model, version) ? models[model].specials : NULL;
        for (; special && special->events; special++) {
            OvniRule rule = {.action = (uint8_t)special->action,
                             .argument = special->argument,
                             .channel = CHANNEL_NONE,
                             .model = (uint8_t)model,
                             .min = special->min,
                             .special = special};
            rules_add(rules, version, rule, special->events[0], special->events[1]);
        }
    }
    /* These come last, so that they override the specials for events that once pushed a value. */
    for (OvniChannelId id = 0; id < FIXED_CHANNELS; id++)
        if (model_exists(fixed_channels[id].model, version))
            rules_add_channel(rules, version, id);
    return rules;
}
