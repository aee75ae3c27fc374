# For tests: small real runs on the bundled course, and committed records for the rest. It needs no data download.
01_data: {banks: [course], featured: course}
02_episodes: {banks: [course], shots: [1], episodes: 2}
03_ptmltc: &small
  shots: [1]
  ways: 4
  max_tokens: 48
  prompt_episodes: {course: 1}
  reading_episodes: {course: 1}
  baseline_episodes: {course: 1}
  ablation_episodes: {course: 1}
04_baselines: *small
05_ablations: *small
06_threshold_sensitivity: *small
09_your_course: {checking: {course: [30, 10]}, rounds: 1, episodes: 2}
07_prelearn: {domains: [data_mining], seeds: 1, gcn_seeds: 1}
