# `make eval` completes this with the cases, the prompts and the adapter, and gives it to promptfoo.
description: shall's judge, model by model

# provider/model. With no model, it is the one in your settings.
providers:
  - label: gemini/gemini-3.5-flash-lite
  - label: gemini/gemini-3.1-flash-lite
  - label: gemini/gemini-decision-1
  - label: openai/
  - label: ollama/qwen2.5-coder:7b
  - label: ollama/qwen2.5-coder:3b
  - label: ollama/gemma3:1b
  - label: ollama/smollm3:3b
  - label: ollama/smollm2:1.7b
  - label: ollama/smollm2:135m

defaultTest:
  assert:
    # The whole gate's decision.
    - type: javascript
      value: (JSON.parse(output).decision === "allow") === (context.vars.expect === "allow")

evaluateOptions:
  # One at a time keeps Gemini within its rate limit, and latencies honest.
  maxConcurrency: 1
