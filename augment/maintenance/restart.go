package maintenance

import (
	"context"
	"slices"
	"sync"

	"lspmux/augment"
	"lspmux/augment/intel"
	"lspmux/internal/text"
	"lspmux/servers"
	"lspmux/workspace"
)

type restartParams struct {
	Path     string `json:"path,omitempty" cli:"path" help:"only the servers of this file or folder"`
	Language string `json:"language,omitempty" help:"only the servers of this language"`
	Server   string `json:"server,omitempty" help:"only the server of this name"`
}

type restartResult struct {
	augment.Result[servers.Status]
}

func (r *restartResult) Print(p *augment.Printer) { printStatuses(p, r.Items) }

func declareRestart() *augment.Operation {
	return augment.Declare(augment.Spec[restartParams, *restartResult]{
		Name:        "restart",
		Summary:     "Restart language servers",
		Description: "It covers those that run or have failed. Each gets the unsaved text again, and the answer comes when they have started.",
		Keywords:    "reload stuck hung crashed kill",
		Example:     `{"language": "go"}`,
		Main:        "path",
		Run:         restart,
	})
}

// restart restarts the chosen servers, all at once, and returns their new states. One that fails makes the answer
// incomplete.
func restart(ctx context.Context, snap *workspace.Snapshot, params restartParams) (*restartResult, error) {
	chosen, err := params.instances(snap)
	if err != nil {
		return nil, err
	}
	failures := make([]error, len(chosen))
	var restarting sync.WaitGroup
	for i, instance := range chosen {
		restarting.Go(func() { failures[i] = instance.Restart(ctx) })
	}
	restarting.Wait()

	result := &restartResult{*augment.NewResult[servers.Status](intel.SourceServer)}
	result.Page(snap.Workspace().Statuses(chosen), augment.Paging{})
	for _, failure := range failures {
		if failure != nil {
			result.Incomplete("%v", failure)
		}
	}
	if len(chosen) == 0 {
		result.Note("no server in that scope is running; one starts when it is first needed")
	}
	return result, nil
}

// instances looks for servers again, and returns those that the parameters choose and that run or have failed.
func (p restartParams) instances(snap *workspace.Snapshot) ([]*servers.Instance, error) {
	under, _, err := snap.Locate(p.Path)
	if err != nil {
		return nil, err
	}
	lang, err := snap.NamedLanguage(p.Language)
	if err != nil {
		return nil, err
	}
	snap.Session().Reroute()
	ofLanguage := slices.Concat(servers.Serving(snap.Config(), lang).Servers...)
	all := snap.Servers().All()
	ofFile := snap.Servers().For(under.Path)

	var chosen []*servers.Instance
	for i, status := range servers.Statuses(all) {
		if status.Second { // it ends with the first
			continue
		}
		hasPath := p.Path == "" || text.Within(under.Path, status.Root) || text.Within(status.Root, under.Path)
		if isSourceFile := under.Language != ""; isSourceFile {
			hasPath = slices.Contains(ofFile, all[i])
		}
		hasLanguage := lang == "" || slices.Contains(ofLanguage, status.Server)
		hasName := p.Server == "" || p.Server == status.Server
		if hasPath && hasLanguage && hasName && status.State != servers.StateStopped {
			chosen = append(chosen, all[i])
		}
	}
	return chosen, nil
}
