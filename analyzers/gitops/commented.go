package gitops

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rolllint/rolllint/internal/input/analysis"
	"github.com/rolllint/rolllint/internal/model"
	"github.com/rolllint/rolllint/internal/model/source"
)

var commentedEntry = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^[ \t]*#[ \t]*-[ \t]+["']?([\w./-]+)["']?[ \t]*(?:#.*)?$`)
})

// markCommentedOut marks what lies in a file or folder that kustomizations list only in a
// comment, which is how an application is switched off.
func markCommentedOut(pass *analysis.Pass) {
	var kustomizations []*source.File
	commented := map[string]source.Span{}
	for _, name := range pass.All {
		if !strings.HasPrefix(path.Base(name), "kustomization.y") {
			continue
		}
		file, err := pass.Repo.Read(name)
		if err != nil {
			continue
		}
		kustomizations = append(kustomizations, file)
		for _, at := range commentedEntry().FindAllStringSubmatchIndex(file.Text, -1) {
			entry := file.Span(at[2], at[3])
			if listed := path.Join(path.Dir(name), entry.Text()); !source.Within(listed, name) {
				commented[listed] = entry
			}
		}
	}
	if len(commented) == 0 {
		return
	}
	units := pass.Result().Units
	users := usersOf(pass, kustomizations, units)
	for _, unit := range units {
		if slices.ContainsFunc(unit.Steps, deploysItself) {
			continue
		}
		var reachedFrom []string
		for name := unit.Path; name != path.Dir(name); name = path.Dir(name) {
			reachedFrom = append(reachedFrom, users[name]...)
			if !slices.ContainsFunc(reachedFrom, func(user string) bool { return !source.Within(name, user) }) {
				unit.CommentedOut = unit.CommentedOut.Or(commented[name])
			}
		}
	}
}

// usersOf returns, for each path, the kustomizations that list it and the units that apply an Application in it.
func usersOf(pass *analysis.Pass, kustomizations []*source.File, units []*model.Unit) map[string][]string {
	users := map[string][]string{}
	for _, file := range kustomizations {
		documents, _ := pass.Documents(file)
		for _, list := range []string{"resources", "bases", "components"} {
			for _, entry := range cmp.Or(documents...).Get(list).Elements() {
				listed := path.Join(path.Dir(file.Path), string(entry.Text))
				users[listed] = append(users[listed], file.Path)
			}
		}
	}
	for _, unit := range units {
		for _, object := range unit.Objects {
			if object.Group() == "argoproj.io" && !object.Span.IsZero() && deploysItself(object.Step) {
				users[object.Span.File.Path] = append(users[object.Span.File.Path], unit.Path)
			}
		}
	}
	return users
}

// deploysItself reports whether a step is written somewhere, and runs though no kustomization lists it.
func deploysItself(step *model.Step) bool {
	return step.InView() && step.Deployer.Tool != model.ToolArgoCD
}
