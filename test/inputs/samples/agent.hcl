required_providers {
  llm   = { source = "builtin/openai-compatible" }
  shell = { source = "builtin/shell" }
}

provider "llm" {
  base_url = "http://127.0.0.1:8080/v1"
}

policy "run_commands" {
  match  = { provider = "shell" }
  action = "allow"
}

agent_profile "default" {
  model {
    primary {
      provider = "llm"
      id       = "modèle"
    }
  }
  tools = ["shell.*"]
}
