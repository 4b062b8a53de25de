name: prompts
test_sets:
  chat: {es: {path: chat.csv}}
systems:
  plain:
    api: http://127.0.0.1:8000/v1
    model: HuggingFaceTB/SmolLM2-360M-Instruct
    options: {max_tokens: 40}
    prompt: |
      Translate this {language} line into English. Reply with the translation alone.

      {source}
  with_context:
    api: http://127.0.0.1:8000/v1
    model: HuggingFaceTB/SmolLM2-360M-Instruct
    options: {max_tokens: 40}
    context: 3
    prompt: |
      The conversation so far:
      {context}

      Translate what {speaker} says next into English. Reply with the translation alone.

      {source}
