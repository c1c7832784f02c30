// Writes a scripted stand-in model (tiny.gguf and two Modelfiles) for a real Ollama server.
// It proves the wire protocol, and nothing about how well a real model works.
//
// The one transformer block is all zeros, so the next token depends on the previous token alone.
// The template ends each prompt with a cue token, and each cue starts a fixed chain of tokens.

const EOS = "</s>";
const CONTEXT_LENGTH = 32768;
const WIDTH = 64; // One dimension for each token that has a successor, plus one for all the rest.

/** Each token is followed by its right-hand neighbour, so it can have only one. */
const CHAINS = [
  ["<|call|>", "<tool_call>", '{"name":"list_windows",', '"arguments":{}}', "</tool_call>", EOS],
  ["<|say|>", "Two", " windows", " are", " open.", EOS],
  ["<|loop|>", " tick", " tock", " tick"],
];

// Vocabulary: SentencePiece with byte fallback, which makes one prompt byte one token.
const NORMAL = 1, UNKNOWN = 2, CONTROL = 3, BYTE = 6;
const vocab = new Map([["<unk>", UNKNOWN], ["<s>", CONTROL], [EOS, CONTROL], [" ", NORMAL]]);
for (let b = 0; b < 256; b++) {
  vocab.set(`<0x${b.toString(16).toUpperCase().padStart(2, "0")}>`, BYTE);
}
const successor = new Map<string, string>();
for (const chain of CHAINS) {
  chain.slice(0, -1).forEach((token, i) => {
    if (successor.has(token)) throw new Error(`"${token}" has two successors`);
    successor.set(token, chain[i + 1]);
    vocab.set(token, i === 0 ? CONTROL : NORMAL);
  });
}
if (successor.size >= WIDTH) throw new Error("too many scripted tokens: raise WIDTH");
const tokens = [...vocab.keys()];

// Weights: the embedding maps a token to a one-hot state, the output maps that to the successor.
const states = ["", ...successor.keys()]; // State 0 is every unscripted token; it leads to EOS.
const embedding = new Float32Array(tokens.length * WIDTH);
const output = new Float32Array(tokens.length * WIDTH);
tokens.forEach((token, id) => embedding[id * WIDTH + Math.max(0, states.indexOf(token))] = 1);
states.forEach((token, s) => output[tokens.indexOf(successor.get(token) ?? EOS) * WIDTH + s] = 10);

type Tensor = [name: string, shape: number[], data: Float32Array];
const norm = (name: string): Tensor => [name, [WIDTH], new Float32Array(WIDTH).fill(1)];
const zero = (name: string): Tensor => [name, [WIDTH, WIDTH], new Float32Array(WIDTH * WIDTH)];
const tensors: Tensor[] = [
  ["token_embd", [WIDTH, tokens.length], embedding],
  ["output", [WIDTH, tokens.length], output],
  ...["output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"].map(norm),
  ...["attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"]
    .map((name) => zero(`blk.0.${name}`)),
];

// GGUF version 3, written on a little-endian host. A metadata value is a type code and its bytes.
const raw = (view: ArrayBufferView) => [...new Uint8Array(view.buffer)];
const utf8 = (s: string) => [...new TextEncoder().encode(s)];
const u32 = (n: number) => raw(Uint32Array.of(n));
const f32 = (n: number) => raw(Float32Array.of(n));
const u64 = (n: number) => raw(BigUint64Array.of(BigInt(n)));
const str = (s: string) => [...u64(utf8(s).length), ...utf8(s)];
const pad = (bytes: number[]) => bytes.concat(Array(-bytes.length & 31).fill(0));
const U32 = 4, I32 = 5, F32 = 6, BOOL = 7, STRING = 8, ARRAY = 9;
type Value = [type: number, bytes: number[]];
const list = (type: number, items: number[][]): Value => [
  ARRAY,
  [...u32(type), ...u64(items.length), ...items.flat()],
];

const metadata = Object.entries<Value>({
  "general.architecture": [STRING, str("llama")],
  "general.file_type": [U32, u32(0)],
  "llama.context_length": [U32, u32(CONTEXT_LENGTH)],
  "llama.embedding_length": [U32, u32(WIDTH)],
  "llama.feed_forward_length": [U32, u32(WIDTH)],
  "llama.block_count": [U32, u32(1)],
  "llama.attention.head_count": [U32, u32(1)],
  "llama.attention.head_count_kv": [U32, u32(1)],
  "llama.attention.layer_norm_rms_epsilon": [F32, f32(1e-5)],
  "tokenizer.ggml.model": [STRING, str("llama")],
  "tokenizer.ggml.tokens": list(STRING, tokens.map((t) => str(t.replaceAll(" ", "\u2581")))),
  "tokenizer.ggml.scores": list(F32, tokens.map(() => f32(0))),
  "tokenizer.ggml.token_type": list(I32, [...vocab.values()].map(u32)),
  "tokenizer.ggml.unknown_token_id": [U32, u32(tokens.indexOf("<unk>"))],
  "tokenizer.ggml.bos_token_id": [U32, u32(tokens.indexOf("<s>"))],
  "tokenizer.ggml.eos_token_id": [U32, u32(tokens.indexOf(EOS))],
  "tokenizer.ggml.add_space_prefix": [BOOL, [0]],
});

let header = [...utf8("GGUF"), ...u32(3), ...u64(tensors.length), ...u64(metadata.length)];
for (const [key, [type, bytes]] of metadata) header = header.concat(str(key), u32(type), bytes);
let body: number[] = [];
for (const [name, shape, data] of tensors) {
  header = header.concat(str(`${name}.weight`), u32(shape.length), shape.flatMap(u64));
  header = header.concat(u32(0), u64(body.length)); // Element type F32, then the data's offset.
  body = pad(body.concat(raw(data)));
}

// Ollama finds tool support, and the tag that opens a call, by reading the template.
const TOOLS_TEMPLATE = `{{- $last := "" }}{{ $loop := false }}
{{- range .Tools }}tool: {{ json . }}
{{ end }}
{{- range .Messages }}{{ $last = .Role }}{{ $loop = eq .Content "loop" }}{{ .Role }}: {{ .Content }}
{{- if .ToolCalls }}{{ range .ToolCalls }}<tool_call>
{"name":"{{ .Function.Name }}","arguments":{{ .Function.Arguments }}}</tool_call>{{ end }}{{ end }}
{{ end }}
{{- if $loop }}<|loop|>{{ else if and .Tools (ne $last "tool") }}<|call|>{{ else }}<|say|>{{ end }}`;
const PLAIN_TEMPLATE = `{{ range .Messages }}{{ .Role }}: {{ .Content }}
{{ end }}<|say|>`;
const modelfile = (template: string) => `FROM ./tiny.gguf\nTEMPLATE """${template}"""\n`;

export function writeTinyModel(dir: string) {
  Deno.writeFileSync(`${dir}/tiny.gguf`, Uint8Array.from(pad(header).concat(body)));
  Deno.writeTextFileSync(`${dir}/Modelfile`, modelfile(TOOLS_TEMPLATE));
  Deno.writeTextFileSync(`${dir}/Modelfile.plain`, modelfile(PLAIN_TEMPLATE));
}
