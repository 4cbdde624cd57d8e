package config

import (
	"path/filepath"
	"strings"

	"lspmux/internal/text"
)

// GoWork returns GOWORK as gopls gets it for a client with that environment, and "" for the default.
func (c *Config) GoWork(env []string) string {
	var value string
	for _, entry := range env {
		if set, ok := strings.CutPrefix(entry, "GOWORK="); ok {
			value = set
		}
	}
	if own, ok := c.Servers["gopls"].Env["GOWORK"]; ok {
		value = own
	}
	switch {
	case value == "auto":
		return ""
	case filepath.IsAbs(value): // its paths start beside it, even if it is a link
		return filepath.Join(text.RealPath(filepath.Dir(value)), filepath.Base(value))
	}
	return value
}
