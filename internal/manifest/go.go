package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"lspmux/internal/text"
)

// GoModule is what a go.mod or go.work says about finding packages. A module's
// path is its manifest's Name.
type GoModule struct {
	Version string // of Go
	// Replaced maps a module path to the folder that stands in for it, or to "" if another module does.
	Replaced map[string]string
}

func parseGoMod(m *Manifest, data []byte) error {
	file, err := modfile.Parse(m.Path, data, anyVersion)
	if known := m.withoutUnknown(data, err); known != nil {
		if lenient, again := modfile.Parse(m.Path, known, anyVersion); again == nil && lenient.Module != nil {
			file, err = lenient, nil
		}
	}
	if err != nil {
		return firstGoError(err)
	}
	if file.Module == nil {
		// An empty go.mod is a common way to fence a folder off from a module.
		m.Incidental = true
	} else {
		m.Name = file.Module.Mod.Path
	}
	// The replacement of one version says nothing about another.
	m.Go = goModule(m.Dir, file.Go, slices.DeleteFunc(file.Replace, func(r *modfile.Replace) bool {
		return r.Old.Version != "" && slices.ContainsFunc(file.Require, func(required *modfile.Require) bool {
			return required.Mod.Path == r.Old.Path && required.Mod.Version != r.Old.Version
		})
	}))
	for _, r := range file.Require {
		d := Dependency{Name: r.Mod.Path, Version: r.Mod.Version, Category: "runtime", Dir: m.Go.Replaced[r.Mod.Path]}
		if r.Indirect {
			d.Category = "indirect"
		}
		m.Dependencies = append(m.Dependencies, d)
	}
	for _, tool := range file.Tool {
		m.Dependencies = append(m.Dependencies, Dependency{Name: tool.Path, Category: "tool"})
	}
	return nil
}

// withoutUnknown returns a go.mod without the directives that err calls unknown, or nil. A
// newer Go may know them, and modfile.ParseLax would drop every "replace" with them.
func (m *Manifest) withoutUnknown(data []byte, err error) []byte {
	faults, _ := errors.AsType[modfile.ErrorList](err)
	if len(faults) == 0 {
		return nil
	}
	lax, laxErr := modfile.ParseLax(m.Path, data, anyVersion)
	if laxErr != nil {
		return nil
	}
	data = bytes.Clone(data)
	for _, fault := range faults {
		if !strings.HasPrefix(fault.Err.Error(), "unknown ") {
			return nil
		}
		m.Unread = append(m.Unread, fmt.Sprintf("line %d: %v", fault.Pos.Line, fault.Err))
		for _, statement := range lax.Syntax.Stmt {
			if start, end := statement.Span(); start.Line == fault.Pos.Line {
				copy(data[start.Byte:end.Byte], bytes.Repeat([]byte{' '}, end.Byte-start.Byte))
			}
		}
	}
	return data
}

func parseGoWork(m *Manifest, data []byte) error {
	file, err := modfile.ParseWork(m.Path, data, anyVersion)
	if err != nil {
		return firstGoError(err)
	}
	m.Go = goModule(m.Dir, file.Go, file.Replace)
	m.Members = &Membership{holding: []string{"go.mod"}}
	for _, use := range file.Use {
		m.Members.dirs = append(m.Members.dirs, Join(m.Dir, use.Path))
	}
	return nil
}

func anyVersion(_, version string) (string, error) { return version, nil }

func goModule(dir string, version *modfile.Go, replaces []*modfile.Replace) *GoModule {
	module := &GoModule{Replaced: map[string]string{}}
	if version != nil {
		module.Version = version.Version
	}
	for _, ofOneVersion := range []bool{false, true} { // which wins, wherever it stands
		for _, r := range replaces {
			if (r.Old.Version != "") != ofOneVersion {
				continue
			}
			if module.Replaced[r.Old.Path] = ""; r.New.Version == "" {
				module.Replaced[r.Old.Path] = text.RealPath(Join(dir, r.New.Path))
			}
		}
	}
	return module
}

func firstGoError(err error) error {
	if list, ok := errors.AsType[modfile.ErrorList](err); ok && len(list) > 0 {
		return fmt.Errorf("line %d: %w", list[0].Pos.Line, list[0].Err)
	}
	return err
}
