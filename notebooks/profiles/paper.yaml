# The paper's whole protocol on every bank. It is meant for a GPU or a cluster.
models: {zh: hfl/chinese-roberta-wwm-ext, en: FacebookAI/roberta-base}
berts: {zh: google-bert/bert-base-chinese, en: google-bert/bert-base-uncased}
robertas: {zh: hfl/chinese-roberta-wwm-ext, en: FacebookAI/roberta-base}
max_tokens: 512

prompt_episodes: &every_bank {ds408: 10, gate: 10, tal: 10, exercism: 10, gate_subjects: 10, tal_routes: 10}
baseline_episodes: *every_bank
ablation_episodes: *every_bank
reading_episodes: *every_bank

gcn_seeds: 5
08_beyond_the_papers:
  further_episodes: 10
  left_out_episodes: 10
  peer_episodes: 10
  setfit_steps: null
  setfit_shots: {ds408: [1, 5], gate: [1, 5]}
  nli_samples: {ds408: [1000, null], gate: [1000, null]}
