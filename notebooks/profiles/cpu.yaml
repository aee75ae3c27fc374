# The committed study. These are the notebooks' own defaults, gathered here to copy and change.
# A parameter goes to every notebook that has it; one under a notebook's name goes to that notebook alone.
shots: [1, 5]
models: {zh: google-bert/bert-base-chinese, en: google-bert/bert-base-uncased}
max_tokens: 128

# Episodes on each bank.
prompt_episodes: {ds408: 10, gate: 2} # PTMLTC and best
baseline_episodes: {ds408: 10} # TextCNN, TagBert, BertFGM and the tuned TagBert
ablation_episodes: {ds408: 3} # language models and templates
reading_episodes: {ds408: 1} # the readings of Equation 2
