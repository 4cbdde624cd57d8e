package manifest

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/charmap"

	"lspmux/internal/git"
)

// pom is a pom.xml as written, before inheritance and properties.
type pom struct {
	coordinates
	pomPart
	Model     string `xml:"modelVersion"`
	Packaging string `xml:"packaging"`
	Parent    *struct {
		coordinates
		Path *string `xml:"relativePath"`
	} `xml:"parent"`
	Profiles []struct {
		pomPart
		ID      string `xml:"id"`
		Default string `xml:"activation>activeByDefault"`
	} `xml:"profiles>profile"`

	path string
}

// pomPart is what both a project and a profile can declare.
type pomPart struct {
	Modules      *elements       `xml:"modules"`
	Subprojects  *elements       `xml:"subprojects"`
	Properties   *elements       `xml:"properties"`
	Dependencies []pomDependency `xml:"dependencies>dependency"`
	Managed      []pomDependency `xml:"dependencyManagement>dependencies>dependency"`
}

type coordinates struct {
	Group    string `xml:"groupId"`
	Artifact string `xml:"artifactId"`
	Version  string `xml:"version"`
}

type pomDependency struct {
	coordinates
	Scope    string `xml:"scope"`
	Optional string `xml:"optional"`
}

type elements struct {
	All []struct {
		XMLName xml.Name
		Text    string `xml:",chardata"`
	} `xml:",any"`
}

// each ranges over the names and texts of the elements, of which nil has none.
func (e *elements) each(yield func(name, text string) bool) {
	for i := 0; e != nil && i < len(e.All) && yield(e.All[i].XMLName.Local, strings.TrimSpace(e.All[i].Text)); {
		i++
	}
}

func decodePom(path string, data []byte) (*pom, error) {
	decoder := xml.NewDecoder(bytes.NewReader(data))
	decoder.Entity = xml.HTMLEntity
	// The fields read here are ASCII, so any one-byte encoding serves.
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return charmap.ISO8859_1.NewDecoder().Reader(r), nil }
	doc := &pom{path: path}
	if err := decoder.Decode(doc); err != nil {
		return nil, err
	}
	return doc, nil
}

func parsePom(m *Manifest, data []byte) error {
	own, err := decodePom(m.Path, data)
	if err != nil {
		return err
	}
	line := m.lineage(own)
	known := m.pomProperties(line)
	m.Name, m.Group = known.fill(own.Artifact), known.fill("${project.groupId}")
	m.pomDependencies(line, known)
	m.pomModules(line, known)
	return nil
}

// lineage returns a pom and its parents, as far as they are on the disk.
func (m *Manifest) lineage(own *pom) []*pom {
	line := []*pom{own}
	for child := own; child.Parent != nil; child = line[len(line)-1] {
		written := ".."
		if child.Parent.Path != nil {
			written = strings.TrimSpace(*child.Parent.Path)
		}
		path := Join(filepath.Dir(child.path), written)
		if !IsFile(path) {
			path = filepath.Join(path, "pom.xml")
		}
		parent := m.loader.parents.Get(path, func() *pom {
			data, _ := m.read(path)
			doc, _ := decodePom(path, data) // one that is missing or broken is reported below
			return doc
		})
		// Maven 4 lets a child leave out the name of its parent.
		wanted := strings.TrimSpace(child.Parent.Artifact)
		if parent == nil || wanted != "" && wanted != strings.TrimSpace(parent.Artifact) || slices.ContainsFunc(line, func(p *pom) bool { return p.path == path }) {
			m.Unread = append(m.Unread, fmt.Sprintf("what it inherits from %s is not read", cmp.Or(wanted, "its parent")))
			break
		}
		line = append(line, parent)
	}
	return line
}

type properties map[string]string

var (
	propertyUse = lazyRegexp(`\$\{[^}]*\}`)
	mavenDefine = lazyRegexp(`(?m)^\s*#.*|(?:^|\s)(?:-D|--define[\s=])\s*([^=\s]+)=(\S*)`)
)

// fill replaces the properties that are known. Its bounds end those that contain themselves.
func (known properties) fill(written string) string {
	for depth := 0; depth < 16 && len(written) < 1024 && isOpen(written); depth++ {
		written = propertyUse().ReplaceAllStringFunc(written, func(use string) string {
			if value, ok := known[use[2:len(use)-1]]; ok && len(value) < 1024 {
				return value
			}
			return use
		})
	}
	return strings.TrimSpace(written)
}

func isOpen(filled string) bool { return strings.Contains(filled, "${") }

// pomProperties returns those of a run without arguments, each source overriding the one before.
func (m *Manifest) pomProperties(line []*pom) properties {
	known := properties{}
	for _, p := range slices.Backward(line) {
		maps.Insert(known, p.Properties.each)
		for _, profile := range p.Profiles {
			if strings.TrimSpace(profile.Default) == "true" {
				maps.Insert(known, profile.Properties.each)
			}
		}
		if p.Parent != nil {
			known.model(p.Parent.coordinates, "project.parent.", "parent.", "project.", "pom.")
		}
		known.model(p.coordinates, "project.", "pom.")
	}
	for dir := m.Dir; ; dir = filepath.Dir(dir) {
		data, err := m.read(filepath.Join(dir, ".mvn", "maven.config"))
		for _, define := range mavenDefine().FindAllStringSubmatch(string(data), -1) {
			known[define[1]] = strings.Trim(define[2], `"'`)
		}
		if err == nil || git.IsTop(dir) || dir == filepath.Dir(dir) {
			return known
		}
	}
}

func (known properties) model(c coordinates, prefixes ...string) {
	for name, value := range map[string]string{"groupId": c.Group, "artifactId": c.Artifact, "version": c.Version} {
		for _, prefix := range prefixes {
			if value = strings.TrimSpace(value); value != "" {
				known[prefix+name] = value
			}
		}
	}
}

func (m *Manifest) pomDependencies(line []*pom, known properties) {
	nameOf := func(d pomDependency) string { return known.fill(d.Group) + ":" + known.fill(d.Artifact) }
	managed, listed := map[string]pomDependency{}, map[[2]string]bool{}
	for _, p := range slices.Backward(line) {
		for _, d := range p.Managed {
			managed[nameOf(d)] = d
		}
	}
	add := func(dependencies []pomDependency, category string) {
		for _, d := range dependencies {
			found := Dependency{Name: nameOf(d), Category: category}
			if listed[[2]string{found.Name, category}] { // a child's overrides its parent's
				continue
			}
			listed[[2]string{found.Name, category}] = true
			found.Version = known.fill(cmp.Or(d.Version, managed[found.Name].Version))
			switch {
			case category != "runtime":
			case known.fill(cmp.Or(d.Scope, managed[found.Name].Scope)) == "test":
				found.Category = "dev"
			case known.fill(d.Optional) == "true":
				found.Category = "optional"
			}
			if use := propertyUse().FindString(found.Name + found.Version); use != "" {
				m.Unread = append(m.Unread, fmt.Sprintf("the dependency %s needs %s, which is set elsewhere", found.Name, use))
			}
			m.Dependencies = append(m.Dependencies, found)
		}
	}
	for _, p := range line {
		add(p.Dependencies, "runtime")
		for _, profile := range p.Profiles {
			add(profile.Dependencies, "optional:"+cmp.Or(strings.TrimSpace(profile.ID), "default"))
		}
	}
}

// pomModules takes every module that some profile would give.
func (m *Manifest) pomModules(line []*pom, known properties) {
	own, rule := line[0], &Membership{holding: []string{"pom.xml"}}
	lists := []*elements{own.Modules, own.Subprojects}
	if model := strings.TrimSpace(own.Model); model != "" && model != "4.0.0" && own.Modules == nil && own.Subprojects == nil && known.fill(own.Packaging) == "pom" {
		rule.globs = []string{"*"} // which Maven 4 finds by itself
	}
	for _, profile := range own.Profiles {
		lists = append(lists, profile.Modules, profile.Subprojects)
	}
	for _, list := range lists {
		for _, module := range list.each {
			paths := slices.DeleteFunc(underEachProfile(module, line, known), isOpen)
			if len(paths) == 0 {
				m.guessMembers(rule, "the module "+module+" is named by a property that is set elsewhere")
			}
			for _, path := range paths {
				dir := Join(m.Dir, path)
				if IsFile(dir) {
					if filepath.Base(dir) != "pom.xml" {
						m.guessMembers(rule, "the module "+path+" is not named pom.xml")
					}
					dir = filepath.Dir(dir)
				}
				rule.dirs = append(rule.dirs, dir)
			}
		}
	}
	if len(rule.dirs)+len(rule.globs) > 0 {
		m.Members = rule
	}
}

func underEachProfile(written string, line []*pom, known properties) []string {
	all := []string{known.fill(written)}
	for _, p := range line {
		for _, profile := range p.Profiles {
			if isOpen(written) && profile.Properties != nil {
				chosen := maps.Clone(known)
				maps.Insert(chosen, profile.Properties.each)
				all = append(all, chosen.fill(written))
			}
		}
	}
	return all
}
