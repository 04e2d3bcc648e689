package lower

import (
	"strings"

	"github.com/rolllint/rolllint/analyzers/internal/tree"
)

// constant returns the value of an imported constant that waits are written with.
// Durations are in seconds.
func constant(imported, name string) (kind tree.Kind, text string, ok bool) {
	if imported == "time" {
		seconds, ok := map[string]string{"Millisecond": "0.001", "Second": "1", "Minute": "60", "Hour": "3600"}[name]
		return tree.Number, seconds, ok
	}
	if !isAPIPackage(imported) {
		return "", "", false
	}
	const annotation = "machineconfiguration.openshift.io/"
	switch name {
	case "CurrentMachineConfigAnnotationKey":
		return tree.String, annotation + "currentConfig", true
	case "DesiredMachineConfigAnnotationKey":
		return tree.String, annotation + "desiredConfig", true
	case "MachineConfigDaemonStateAnnotationKey":
		return tree.String, annotation + "state", true
	case "CompletedUpdate", "PartialUpdate":
		return tree.String, strings.TrimSuffix(name, "Update"), true
	}
	// By the API's conventions, such a constant is named for its owner and its value.
	for _, owner := range []string{"Condition", "Deployment", "Job", "MachineConfigPool", "MachineConfigDaemonState", "Operator", "Pod", "Node"} {
		if value, found := strings.CutPrefix(name, owner); found && isStatusWord(value) {
			return tree.String, value, true
		}
	}
	return "", "", false
}

func isStatusWord(word string) bool {
	switch word {
	case "True", "False", "Unknown", "Available", "Progressing", "ReplicaFailure", "Complete", "Failed", "FailureTarget", "SuccessCriteriaMet",
		"Suspended", "Updated", "Updating", "Degraded", "NodeDegraded", "RenderDegraded", "Done", "Working", "Ready", "Running", "Succeeded", "Pending":
		return true
	}
	return false
}
