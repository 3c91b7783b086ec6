"""Unlimited-OCR on llama-server, and other models on any OpenAI-compatible server."""
