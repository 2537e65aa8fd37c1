"""Any transformers classifier, on a GPU if there is one: --model py:from_transformers.py:model"""

from transformers import pipeline

model = pipeline("text-classification", "distilbert/distilbert-base-uncased-finetuned-sst-2-english")
