"""A Hugging Face encoder-decoder, fine-tuned whole or with LoRA."""
