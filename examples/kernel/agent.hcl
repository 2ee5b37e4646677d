# A coding agent made of built-ins. Copy it into a project, run `reins trust`, then `reins agent`.
required_providers {
  claude = { source = "builtin/anthropic" }
  shell  = { source = "builtin/shell" }
  files  = { source = "builtin/filesystem" }
  search = { source = "builtin/search" }
  agents = { source = "builtin/subagents" }
  notes  = { source = "builtin/instructions" }
  memory = { source = "builtin/memory" }
}

provider "claude" {
  api_key = env("ANTHROPIC_API_KEY")
}

provider "agents" {
  profiles = ["reader"]
}

# Commands and edits ask first. A reader can change nothing, so starting one need not.
policy "delegate" {
  match  = { provider = "agents" }
  action = "allow"
}

agent_profile "default" {
  model {
    primary {
      provider = "claude"
      id       = "claude-sonnet-4-5"
    }
  }
  tools        = ["shell.*", "files.*", "search.*", "agents.*", "memory.*"]
  max_cost_usd = 5
}

agent_profile "reader" {
  tools     = ["files.read_file", "search.*"]
  max_turns = 20
}
