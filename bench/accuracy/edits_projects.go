package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"lspmux/bench/internal/measure"
	"lspmux/internal/text"
)

func newHealth() health { return health{map[string]int{}, map[string]bool{}} }

func gradeGoEdits(r *measure.Run) {
	p := editable{language: "go", server: "gopls", isSource: isGoSource}
	p.name, p.dir = goProject(r)
	p.importing = func(source, name string) string {
		clause := regexp.MustCompile(`(?m)^package .*\n`).FindStringIndex(source)[1]
		return source[:clause] + "\nimport \"container/ring\"\n" + source[clause:] + "\nfunc " + name + "() *ring.Ring { return ring.New(1) }\n"
	}
	p.health = func(copied string) health {
		h := newHealth()
		out, _ := runSuite(r, copied, "", "go", "test", "-json", "-vet=off", "-short", "-count=1", "./...")
		for line := range strings.Lines(out) {
			switch event := gjson.Parse(line); event.Get("Action").Str {
			case "pass":
				h.passed[event.Get("Package").Str+" "+event.Get("Test").Str] = true
			case "build-output":
				fmt.Fprint(os.Stderr, event.Get("Output").Str)
			case "build-fail":
				h.errors[event.Get("ImportPath").Str]++
			}
		}
		return h
	}
	gradeEdits(r, p)
}

func gradePythonEdits(r *measure.Run) {
	p := editable{language: "python", server: "pyright-langserver", isSource: isPythonSource}
	if p.name, p.dir = pythonProject(r); r.Corpus == "" { // its second package uses the first, and its tests run both
		r.Must(os.CopyFS(filepath.Join(p.dir, "tlz"), os.DirFS(filepath.Join(r.Data("toolz"), "..", "tlz"))))
	}
	p.importing = func(source, name string) string {
		return source + "\n\nimport colorsys\n\n\ndef " + name + "():\n    return colorsys.ONE_THIRD\n"
	}
	p.health = func(copied string) health {
		h := newHealth()
		out, _ := runSuite(r, copied, "", r.Tool("pytest"), "-q", "-rp", "--tb=no", "--assert=plain", "-p", "no:cacheprovider", "--continue-on-collection-errors")
		for _, m := range regexp.MustCompile(`(?m)^PASSED (.*)`).FindAllStringSubmatch(out, -1) {
			h.passed[m[1]] = true
		}
		out, _ = runSuite(r, copied, "", r.Tool("pyright"), "--outputjson")
		report := gjson.Parse(out[max(strings.Index(out, "{"), 0):])
		if report.Get("summary.filesAnalyzed").Int() == 0 {
			r.Failf("pyright checked nothing: %s", out)
		}
		for _, d := range report.Get("generalDiagnostics").Array() {
			if d.Get("severity").Str == "error" {
				h.errors[text.Rel(copied, d.Get("file").Str)+" "+d.Get("rule").Str]++
			}
		}
		return h
	}
	gradeEdits(r, p)
}

const zodSettings = `{"include": ["src"], "exclude": ["src/v3/benchmarks"], "compilerOptions": {"strict": true, "skipLibCheck": true, "noEmit": true,
  "target": "es2020", "module": "esnext", "moduleResolution": "bundler", "types": [], "paths": {"zod/v3": ["./src/v3/index.ts"]}}}`

func gradeTypeScriptEdits(r *measure.Run) {
	p := editable{language: "typescript", server: "typescript-language-server", isSource: isTypeScriptSource}
	if p.name, p.dir = typeScriptProject(r); r.Corpus == "" {
		r.Must(os.WriteFile(filepath.Join(p.dir, "tsconfig.json"), []byte(zodSettings), 0o600))
	}
	p.importing = func(source, name string) string {
		return "import { vi as only } from \"vitest\";\n" + source + "\nexport function " + name + "() { return only; }\n"
	}
	p.health = func(copied string) health {
		h := newHealth()
		for _, file := range gjson.GetBytes(runVitest(r, copied, ""), "testResults").Array() {
			for _, test := range file.Get(`assertionResults.#(status=="passed")#.fullName`).Array() {
				h.passed[text.Rel(copied, file.Get("name").Str)+" "+test.Str] = true
			}
		}
		out, _ := runSuite(r, copied, "", r.Tool("tsgo"), "--noEmit", "--pretty", "false")
		for _, m := range regexp.MustCompile(`(?m)^(.*?)(?:\(\d+,\d+\): )?error (TS\d+)`).FindAllStringSubmatch(out, -1) {
			// After a fault in its settings or in syntax, it checks no types.
			if h.errors[m[1]+" "+m[2]]++; !strings.HasSuffix(m[1], ".ts") {
				r.Failf("TypeScript cannot check the project: %s", out)
			}
		}
		return h
	}
	gradeEdits(r, p)
}
