#include "read/ovni/rules.h"

/* Until December 2021, NODES had another name and letter. */
enum { EARLY_NODES = 'L' };

/* With `letter` 0, for all letters. */
static void rules_index(Rules *rules, char model, char category, char letter)
{
    for (int each = letter ? letter : '!'; each <= (letter ? letter : '~'); each++) {
        uint8_t letters[] = {(uint8_t)model, (uint8_t)category, (uint8_t)each};
        rules->index[rules_key(letters)] = (uint16_t)rules->count;
    }
}

static bool moves_subsystem(const Rule *rule, Era era)
{
    if (rule->action == ACTION_PAUSE || rule->action == ACTION_RESUME)
        return era <= ERA_1_0;
    return rule->action == ACTION_RUN || rule->action == ACTION_END ||
           (rule->model < TASK_MODELS && rule->channel == taskings[rule->model].subsystem);
}

static void rules_add(Rules *rules, Era era, Rule rule, char category, char letter)
{
    const Model *model = &models[rule.model];
    g_assert(rules->count < RULES_MAX);
    rule.forbidden = (uint8_t)~model->when;
    rule.moves_subsystem = moves_subsystem(&rule, era);
    rules_index(rules, model->letter, category, letter);
    if (era == ERA_2021 && rule.model == MODEL_NODES)
        rules_index(rules, EARLY_NODES, category, letter);
    rules->all[rules->count++] = rule;
}

static void rules_add_channel(Rules *rules, Era era, ChannelId id)
{
    const Channel *channel = &fixed_channels[id];
    for (const Meaning *meaning = channel->meanings; meaning && meaning->label; meaning++) {
        const char *events = meaning->events;
        if (!*events || (meaning->before && era >= meaning->before))
            continue;
        Rule rule = {.action = events[2] ? ACTION_PUSH : ACTION_SET,
                     .argument = meaning->value,
                     .channel = (uint8_t)id,
                     .model = (uint8_t)channel->model,
                     .meaning = meaning};
        rules_add(rules, era, rule, events[0], events[1]);
        rule.action = ACTION_POP;
        if (events[2])
            rules_add(rules, era, rule, events[0], events[2]);
    }
}

Rules *rules_new(Era era)
{
    Rules *rules = g_new0(Rules, 1);
    rules->all[rules->count++].model = MODEL_OVNI;
    for (ModelId model = 0; model < MODELS; model++) {
        const Special *special = model_exists(model, era) ? models[model].specials : NULL;
        for (; special && special->events; special++) {
            Rule rule = {.action = (uint8_t)special->action,
                         .argument = special->argument,
                         .channel = CHANNEL_NONE,
                         .model = (uint8_t)model,
                         .min = special->min,
                         .special = special};
            rules_add(rules, era, rule, special->events[0], special->events[1]);
        }
    }
    /* Last, since an event that once pushed a value may now do nothing. */
    for (ChannelId id = 0; id < FIXED_CHANNELS; id++)
        if (model_exists(fixed_channels[id].model, era))
            rules_add_channel(rules, era, id);
    return rules;
}
