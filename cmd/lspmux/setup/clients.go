package setup

import (
	"path/filepath"
	"slices"
	"strings"

	"lspmux/cmd/lspmux/setup/settings"
	"lspmux/internal/platform"
	"lspmux/internal/refusal"
	"lspmux/internal/text"
)

// Client is a program that can start lspmux. Its first template is clients/NAME.tmpl.
type Client struct {
	Name    string
	aliases []string
	// Where says what to do with the printed configuration.
	Where string
	// Then says what is left to do once its files are written.
	Then string
	// forms are the client's names for a language, separated by spaces, with * for the languageId.
	forms string

	programs []string
	// folder returns that of its settings.
	folder func(Desk) string
	// files are those that hold lspmux's part, by their paths in that folder.
	files []file
}

// file is one that a client reads. Of several paths, one with lspmux's part counts, else the first that exists, else the last.
type file struct {
	paths    []string
	format   settings.Format
	template string
}

func fileAt(path string, format settings.Format, template string) file {
	return file{[]string{path}, format, template}
}

// Clients lists the editors, then the agents.
func Clients() []Client { return append(editors(), agents()...) }

func editors() []Client {
	return []Client{
		{
			Name: "neovim", aliases: []string{"nvim"}, forms: "*", programs: []string{"nvim"},
			Where:  "Add this to init.lua. It needs Neovim 0.11 or later.",
			Then:   "Restart Neovim, 0.11 or later, and enable no other language server beside lspmux.",
			folder: Desk.neovim, files: []file{fileAt("plugin/lspmux.lua", settings.Whole{}, "neovim")},
		},
		{
			Name: "helix", aliases: []string{"hx"}, forms: "*", programs: []string{"hx", "helix"},
			Where:  "Add this to ~/.config/helix/languages.toml.",
			Then:   "Restart Helix.",
			folder: Desk.helix, files: []file{fileAt("languages.toml", settings.Block{Comment: "#", IsTOML: true}, "helix")},
		},
		{
			Name: "emacs", aliases: []string{"eglot"}, forms: "*-mode *-ts-mode", programs: []string{"emacs"},
			Where:  "Add this to init.el. Eglot is part of Emacs 29, and a package before that.",
			Then:   "Restart Emacs. Eglot is part of Emacs 29, and a package before that.",
			folder: Desk.emacs,
			files:  []file{{[]string{"../.emacs.el", "../.emacs", "init.el"}, settings.Block{Comment: ";;", IsLisp: true}, "emacs"}},
		},
		{
			Name: "sublime", aliases: []string{"sublime-text"}, forms: "source.*", programs: []string{"subl"},
			Where: "Install the LSP package, and add this to Packages/User/LanguageServers.sublime-settings. " +
				`Before LSP 2.10, put it under "clients" in LSP.sublime-settings.`,
			Then:   "Install the LSP package, 2.10 or later.",
			folder: Desk.sublime, files: []file{fileAt("Packages/User/LanguageServers.sublime-settings", settings.JSON{}, "sublime")},
		},
	}
}

func agents() []Client {
	const hookToo = " With --write, setup also adds the hook that reports new errors."
	return []Client{
		{
			Name: "claude-code", aliases: []string{"claude"}, programs: []string{"claude"},
			Where: "This plugin gives Claude Code 2.1.157 or later LSP, MCP and the hook that reports new errors. " +
				"Make the folder ~/.claude/skills/lspmux/.claude-plugin, and save it there as plugin.json.",
			Then:   "Restart Claude Code, 2.1.157 or later.",
			folder: Desk.claude,
			files: []file{
				fileAt("skills/lspmux/.claude-plugin/plugin.json", settings.Whole{}, "claude-code"),
				fileAt("skills/lspmux/SKILL.md", settings.Whole{}, skillName),
				fileAt("skills/lspmux/README.md", settings.Whole{}, "claude-code-readme"),
			},
		},
		{
			Name:   "claude-code-mcp",
			Where:  "Add this to .mcp.json at the top of the project.",
			Then:   "Restart Claude Code, and approve the project's server when it asks.",
			folder: func(d Desk) string { return d.Root }, files: []file{fileAt(".mcp.json", settings.JSON{}, "claude-code-mcp")},
		},
		{
			Name: "codex", programs: []string{"codex"},
			Where:  "Add this to ~/.codex/config.toml." + hookToo,
			Then:   "Restart Codex. It runs a new hook only once you have trusted it, under /hooks.",
			folder: Desk.codex,
			files:  []file{fileAt("config.toml", settings.Table{}, "codex"), fileAt("hooks.json", settings.JSON{}, "codex-hooks")},
		},
		{
			Name: "cursor", programs: []string{"cursor", "cursor-agent"},
			Where:  "Add this to .cursor/mcp.json at the top of the project." + hookToo,
			Then:   "Restart Cursor.",
			folder: func(d Desk) string { return d.inHome(".cursor") },
			files:  []file{fileAt("mcp.json", settings.JSON{}, "cursor"), fileAt("hooks.json", settings.JSON{}, "cursor-hooks")},
		},
		{
			Name: "gemini", aliases: []string{"gemini-cli"}, programs: []string{"gemini"},
			Where:  "Add this to ~/.gemini/settings.json.",
			Then:   "Restart Gemini CLI. It starts servers only in folders that you have told it to trust.",
			folder: Desk.gemini, files: []file{fileAt("settings.json", settings.JSON{}, "gemini")},
		},
		{
			Name: "vscode", aliases: []string{"vs-code", "code"}, programs: []string{"code"},
			Where:  "Add this to .vscode/mcp.json at the top of the project.",
			Then:   "That gives VS Code's agent the tools. For the editor's own features, install lspmux's extension instead.",
			folder: Desk.vscode, files: []file{fileAt("User/mcp.json", settings.JSON{}, "vscode")},
		},
		{
			Name: "opencode", programs: []string{"opencode"},
			Where:  "Add this to opencode.json, in the project or in ~/.config/opencode.",
			Then:   "Restart OpenCode.",
			folder: func(d Desk) string { return d.inXDG("opencode") },
			files:  []file{{[]string{"opencode.jsonc", "opencode.json"}, settings.JSON{}, "opencode"}},
		},
	}
}

// Names returns the names of the clients.
func Names() []string {
	var names []string
	for _, client := range Clients() {
		names = append(names, client.Name)
	}
	return names
}

// Find returns the client of that name, in any letter case.
func Find(name string) (Client, error) {
	for _, client := range Clients() {
		if lower := strings.ToLower(name); lower == client.Name || slices.Contains(client.aliases, lower) {
			return client, nil
		}
	}
	return Client{}, refusal.Usage("unknown client %q%s", name, refusal.SuggestOrList(name, Names()))
}

// IsOfProject reports whether the client's settings lie in the workspace, and not in the user's folders.
func (c Client) IsOfProject() bool { return len(c.programs) == 0 }

// IsOn reports whether a user has the client: its program on PATH, or the folder of its settings.
func (c Client) IsOn(desk Desk) bool {
	isOnPath := func(program string) bool { return platform.OnPath(desk.Env, program) != "" }
	return !c.IsOfProject() && (slices.ContainsFunc(c.programs, isOnPath) || text.Exists(c.folder(desk)))
}

// Files returns the client's settings files, each with lspmux's part of it.
func (c Client) Files(desk Desk, start Start) (files []settings.File, err error) {
	for _, f := range c.files {
		part, err := c.render(f.template, start)
		if err != nil {
			return nil, err
		}
		var paths []string
		for _, path := range f.paths {
			paths = append(paths, filepath.Join(c.folder(desk), path))
		}
		holdsPart := func(path string) bool {
			holds, err := settings.File{Path: path, Format: f.format, Part: part}.HoldsPart()
			return holds || err != nil // one that does not parse may hold it
		}
		path := firstThatExists(paths...)
		if n := slices.IndexFunc(paths, holdsPart); n >= 0 {
			path = paths[n]
		}
		files = append(files, settings.File{Path: path, Format: f.format, Part: part})
	}
	return files, nil
}

// firstThatExists returns the last path if none does.
func firstThatExists(paths ...string) string {
	if n := slices.IndexFunc(paths, text.Exists); n >= 0 {
		return paths[n]
	}
	return paths[len(paths)-1]
}
