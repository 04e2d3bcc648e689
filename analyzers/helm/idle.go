package helm

import (
	"errors"
	"strings"

	"github.com/rolllint/rolllint/internal/input/analysis"
	"github.com/rolllint/rolllint/internal/model"
	"github.com/rolllint/rolllint/internal/model/source"
)

// idle says why nobody may install a chart as it is in a unit that no step gives.
func (in *installer) idle(dir string, unit *model.Unit, p *plan) (string, source.Span) {
	loaded, _ := in.load(analysis.Chart{Path: dir})
	if loaded == nil {
		return "", source.Span{}
	}
	if !loaded.Deprecated.IsZero() {
		return "the chart is deprecated", loaded.Deprecated
	}
	if strings.HasPrefix(loaded.Name, "test-") || strings.HasSuffix(loaded.Name, "-test") {
		return "the chart is named as a test, which may only render it", loaded.Span
	}
	_, isPublished := in.published.Load(dir)
	if at, found := in.embedded[dir]; found && !isPublished {
		return "a command copies the chart into another, whose values and helpers it then gets", at
	}
	for _, env := range p.environments {
		// Beside a published chart, plain values may be samples. Encrypted ones are a team's own.
		if unit.Variant == "" && env.role == model.RoleDeployed && (!isPublished && in.holdsValues(env.file, loaded) || in.isEncrypted(env.file)) {
			return "it shows with the chart's defaults alone, and the chart is deployed with files such as " + in.pass.Repo.Name(env.file), source.Span{}
		}
	}
	return "", source.Span{}
}

func (in *installer) isEncrypted(name string) bool {
	file, err := in.pass.Repo.Read(name)
	if err != nil {
		return errors.Is(err, source.ErrEncrypted)
	}
	documents, _ := in.pass.Documents(file)
	return len(documents) > 0 && documents[0].Field("sops") != nil
}
