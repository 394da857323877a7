"""Downloads a Llama or BERT model from Hugging Face and writes it in llama.cpp's format: to_gguf.py NAME FILE."""

import json
import sys
from pathlib import Path

import gguf
import ml_dtypes  # noqa: F401 (it teaches NumPy the bfloat16 of the weights)
import numpy as np
from huggingface_hub import snapshot_download
from safetensors import safe_open

name, target = sys.argv[1:]
folder = Path(snapshot_download(name, allow_patterns=["model.safetensors", "config.json", "tokenizer*.json"]))
config, tokenizer, settings = (
    json.loads((folder / file).read_text()) for file in ("config.json", "tokenizer.json", "tokenizer_config.json")
)
is_bert = config["model_type"] == "bert"
heads, layers = config["num_attention_heads"], config["num_hidden_layers"]

partial = Path(f"{target}.partial")
writer = gguf.GGUFWriter(partial, config["model_type"])
writer.add_name(name)
writer.add_block_count(layers)
writer.add_head_count(heads)
writer.add_context_length(config["max_position_embeddings"])
writer.add_embedding_length(config["hidden_size"])
writer.add_feed_forward_length(config["intermediate_size"])

vocabulary = tokenizer["model"]["vocab"]
tokens = sorted(vocabulary, key=vocabulary.get)
special = {each["content"] for each in tokenizer["added_tokens"]}
writer.add_token_types([gguf.TokenType.CONTROL if each in special else gguf.TokenType.NORMAL for each in tokens])
if is_bert:
    writer.add_layer_norm_eps(config["layer_norm_eps"])
    writer.add_causal_attention(False)
    writer.add_pooling_type(gguf.PoolingType.MEAN)
    writer.add_token_type_count(config["type_vocab_size"])
    writer.add_tokenizer_model("bert")
    # WordPiece marks the pieces that go on with a word, and llama.cpp those that begin one.
    writer.add_token_list(
        [each if each in special else each[2:] if each.startswith("##") else f"▁{each}" for each in tokens]
    )
else:
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_merges([each if isinstance(each, str) else " ".join(each) for each in tokenizer["model"]["merges"]])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(settings["chat_template"])

names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.BERT if is_bert else gguf.MODEL_ARCH.LLAMA, layers)
with safe_open(folder / "model.safetensors", "numpy") as weights:
    for key in weights.keys():  # noqa: SIM118 (it is no dict)
        if key.startswith("pooler.") or key.endswith("position_ids"):
            continue
        tensor = weights.get_tensor(key).astype(np.float32)
        if key.endswith(("q_proj.weight", "k_proj.weight")):
            # llama.cpp rotates neighbouring dimensions, where Transformers pairs the two halves of a head.
            count = heads if "q_proj" in key else config["num_key_value_heads"]
            tensor = tensor.reshape(count, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
        kind = gguf.GGMLQuantizationType.F32 if is_bert or tensor.ndim == 1 else gguf.GGMLQuantizationType.Q8_0
        writer.add_tensor(names.get_name(key, (".weight", ".bias")), gguf.quantize(tensor, kind), raw_dtype=kind)

writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
writer.close()
partial.rename(target)
