"""Pretrained networks on images: frozen embeddings, fine-tuning and contrastive fusion."""
