# For tests: small real runs on the bundled course, and committed records for the rest. It needs no data download.
01_data: {banks: [course]}
02_episodes: {banks: [course], shots: [1], episodes: 2}
03_ptmltc: {shots: [1], ways: 4, max_tokens: 32, prompt_episodes: &one {course: 1}, reading_episodes: *one}
04_baselines:
  {shots: [1], ways: 4, max_tokens: 32, baseline_episodes: *one, tuned_episodes: *one, naming_episodes: *one, multi_label_episodes: {}}
05_ablations: {shots: [1], ways: 4, max_tokens: 32, ablation_episodes: *one}
06_threshold_sensitivity: {shots: [1], ways: 4, max_tokens: 32, prompt_episodes: *one, multi_label_episodes: {}}
07_prelearn: {domains: [data_mining], seeds: 1, gcn_seeds: 1}
10_concept_maps: {curricula: [ccss], folds: 1}
