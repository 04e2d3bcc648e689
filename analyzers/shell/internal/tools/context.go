package tools

import (
	"slices"

	"github.com/rolllint/rolllint/internal/model"
)

// ShareContext puts Helm and kubectl on one cluster when a job always names a context
// for one of them and never for the other, which takes it from its environment.
func ShareContext(unit *model.Unit, job *model.Job) {
	var helm, kubectl []*model.Step
	for _, step := range unit.Steps {
		switch tool := step.Deployer.Tool; {
		case step.Job != job:
		case tool == model.ToolHelm:
			helm = append(helm, step)
		case tool == model.ToolKubectl, tool == model.ToolKustomize, tool == model.ToolCode:
			kubectl = append(kubectl, step)
		}
	}
	if len(helm) == 0 || len(kubectl) == 0 || !onOneCluster(helm) || !onOneCluster(kubectl) {
		return
	}
	named, unnamed := helm, kubectl
	if helm[0].Cluster == "" {
		named, unnamed = kubectl, helm
	}
	if unnamed[0].Cluster == "" {
		for _, step := range unnamed {
			step.Cluster = named[0].Cluster
		}
	}
}

func onOneCluster(steps []*model.Step) bool {
	return !slices.ContainsFunc(steps, func(step *model.Step) bool { return step.Cluster != steps[0].Cluster })
}
