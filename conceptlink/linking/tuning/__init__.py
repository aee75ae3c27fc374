"""Fine-tuning a masked language model: what PTMLTC and the paper's baselines share."""
