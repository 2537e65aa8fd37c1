"""Converts a SmolLM2 chat model for llama.cpp: llama_gguf.py NAME FILE"""

import json
import sys
from typing import Any

import gguf
import torch
import transformers as hf


def interleave(weight: Any, heads: int) -> Any:
    """llama.cpp rotates neighbouring rows of a head together, where transformers pairs its two halves."""
    return weight.reshape(heads, 2, -1, weight.shape[1]).swapaxes(1, 2).reshape(weight.shape)


def write_tokenizer(out: Any, tokenizer: Any) -> None:
    description = json.loads(tokenizer.backend_tokenizer.to_str())
    tokens = tokenizer.convert_ids_to_tokens(range(len(tokenizer)))
    special = {added["id"] for added in description["added_tokens"]}
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre("smollm")
    out.add_token_list(tokens)
    out.add_token_types([gguf.TokenType.CONTROL if i in special else gguf.TokenType.NORMAL for i in range(len(tokens))])
    out.add_token_merges([" ".join(pair) for pair in description["model"]["merges"]])
    out.add_bos_token_id(tokenizer.bos_token_id)
    out.add_eos_token_id(tokenizer.eos_token_id)
    out.add_add_bos_token(False)
    out.add_chat_template(tokenizer.chat_template)


def main(name: str, file: str) -> None:
    model = hf.AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
    config = model.config
    out = gguf.GGUFWriter(file, "llama")
    out.add_context_length(config.max_position_embeddings)
    out.add_embedding_length(config.hidden_size)
    out.add_feed_forward_length(config.intermediate_size)
    out.add_block_count(config.num_hidden_layers)
    out.add_head_count(config.num_attention_heads)
    out.add_head_count_kv(config.num_key_value_heads)
    out.add_rope_freq_base(config.rope_theta)
    out.add_layer_norm_rms_eps(config.rms_norm_eps)
    write_tokenizer(out, hf.AutoTokenizer.from_pretrained(name))
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config.num_hidden_layers)
    for key, parameter in model.named_parameters():
        weight = parameter.detach().numpy()
        if key.endswith("q_proj.weight"):
            weight = interleave(weight, config.num_attention_heads)
        if key.endswith("k_proj.weight"):
            weight = interleave(weight, config.num_key_value_heads)
        out.add_tensor(names.get_name(key, try_suffixes=(".weight",)), weight)
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2])
