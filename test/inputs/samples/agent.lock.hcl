lock_file_version = 1

provider "notes" {
  source      = "github.com/example/notes"
  version     = "1.2.3"
  resolved_at = "2027-01-02T10:00:00Z"
  checksums = {
    "linux_amd64" = "sha256:abababababababababababababababababababababababababababababababab"
  }
}
