package manifest

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

const (
	gradleString = `(?:"[^"$\n]*"|'[^'\n]*')`
	gradleTop    = `(?:settingsDir|rootDir|rootProject\.projectDir)`
	// gradleFolder ends with the one string that is a path from the script's folder.
	gradleFolder = `(?:file\(\s*|(?:new\s+)?File\(\s*(?:` + gradleTop + `\s*,\s*)?|` + gradleTop + `\.resolve\(\s*)?` +
		`(?:"\$\{?` + gradleTop + `\}?/(?P<below>[^"$\n]*)"|(?P<path>` + gradleString + `))[ \t]*(?:[);\n]|$|as File)`
)

var (
	gradleComment   = lazyRegexp(`("(?:\\.|[^"\n])*"|'(?:\\.|[^'\n])*')|//.*|(?s:/\*.*?\*/)`)
	gradleLiteral   = lazyRegexp(gradleString)
	gradleName      = lazyRegexp(`rootProject\.name\s*=\s*(` + gradleString + `)`)
	gradleStatement = lazyRegexp(`"(?:\\.|[^"\n])*"|'(?:\\.|[^'\n])*'|\binclude(?:Build|Flat)?\b|\bapply\b[\s({]*from\b|` +
		`(?:\b(?:project|findProject)\(\s*(` + gradleString + `)\s*\)[?!]*\.)?\b(?:projectDir\s*=|setProjectDir\s*\()`)
	gradleList = lazyRegexp(`^[\s(\[]*(?:listOf\(\s*)?` + gradleString + `(?:\s*,\s*` + gradleString + `)*(?:\s*,?\s*[)\]]|[ \t]*(?:[;}\n]|$))`)
	gradlePath = lazyRegexp(`^[\s(]*` + gradleFolder)
)

// parseGradleSettings follows, in order, the literal statements of a script that it cannot run.
func parseGradleSettings(m *Manifest, data []byte) error {
	script := gradleComment().ReplaceAllString(strings.ReplaceAll(string(data), "\r", ""), "$1")
	if match := gradleName().FindStringSubmatch(script); match != nil {
		m.Name = unquoted(match[1])
	}
	// Gradle includes buildSrc unasked.
	m.Members = &Membership{dirs: []string{filepath.Join(m.Dir, "buildSrc")}, holding: []string{"build.gradle", "build.gradle.kts"}}
	projects := map[string]string{} // a path such as "a:b" to its folder
	for _, at := range gradleStatement().FindAllStringSubmatchIndex(script, -1) {
		statement, rest := script[at[0]:at[1]], script[at[1]:]
		switch {
		case statement[0] == '"' || statement[0] == '\'':
		case strings.HasPrefix(statement, "apply"):
			m.guessMembers(m.Members, "it applies another script")
		case statement == "includeBuild":
			if dir := gradleDir(m.Dir, rest); dir != "" {
				m.Members.dirs = append(m.Members.dirs, dir)
			} else {
				m.guessMembers(m.Members, "it computes an included build")
			}
		case statement == "include" || statement == "includeFlat":
			literals := gradleLiteral().FindAllString(gradleList().FindString(rest), -1)
			if literals == nil {
				m.guessMembers(m.Members, "it computes an include")
			}
			for _, literal := range literals {
				if name := unquoted(literal); statement == "include" {
					includeProject(projects, m.Dir, name)
				} else {
					projects[name] = Join(m.Dir, "../"+name)
				}
			}
		default:
			if dir := gradleDir(m.Dir, rest); dir != "" && at[2] >= 0 {
				projects[strings.TrimPrefix(unquoted(script[at[2]:at[3]]), ":")] = dir
			} else {
				m.guessMembers(m.Members, "it computes a project's folder")
			}
		}
	}
	m.Members.dirs = slices.AppendSeq(m.Members.dirs, maps.Values(projects))
	return nil
}

// includeProject adds a project and those on the way to it, each new one in the folder that its parent has by then.
func includeProject(projects map[string]string, dir, path string) {
	var walked string
	for name := range strings.SplitSeq(strings.TrimPrefix(path, ":"), ":") {
		walked = strings.TrimPrefix(walked+":"+name, ":")
		dir = cmp.Or(projects[walked], Join(dir, name))
		projects[walked] = dir
	}
}

// gradleDir returns the folder that code starts by naming, or "" if it computes one.
func gradleDir(top, code string) string {
	match := gradlePath().FindStringSubmatch(code)
	if match == nil {
		return ""
	}
	if quoted := match[gradlePath().SubexpIndex("path")]; quoted != "" {
		return Join(top, unquoted(quoted))
	}
	return Join(top, match[gradlePath().SubexpIndex("below")])
}

func unquoted(literal string) string { return literal[1 : len(literal)-1] }
