package fields

import (
	"strings"

	"github.com/rolllint/rolllint/analyzers/shell/internal/value"
)

// columns returns the default columns between NAME and AGE. A "/" joins two
// fields in one cell, and "-" is a cell that is not one field.
func columns(kind string) string {
	switch kind {
	case "Deployment":
		return "readyReplicas/.spec.replicas updatedReplicas availableReplicas"
	case "StatefulSet":
		return "readyReplicas/.spec.replicas"
	case "ReplicaSet":
		return ".spec.replicas replicas readyReplicas"
	case "DaemonSet":
		return "desiredNumberScheduled currentNumberScheduled numberReady updatedNumberScheduled numberAvailable -"
	case "Pod":
		return "containerStatuses.*.ready/.spec.containers phase containerStatuses.*.restartCount"
	case "Job":
		return "conditions.*.type succeeded/.spec.completions -"
	case "Node":
		return "conditions.Ready.status -"
	case "Namespace", "PersistentVolumeClaim":
		return "phase"
	case "MachineConfigPool":
		return "configuration.name conditions.Updated.status conditions.Updating.status conditions.Degraded.status " +
			"machineCount readyMachineCount updatedMachineCount degradedMachineCount"
	case "ClusterVersion":
		// VERSION is the newest entry that is complete, so it shows both fields.
		return "history.0.version+history.0.state conditions.Available.status conditions.Progressing.status - conditions.Progressing.message"
	case "ClusterOperator":
		return "versions.*.version conditions.Available.status conditions.Progressing.status conditions.Degraded.status"
	}
	return "- - - -"
}

// Table returns the row that "kubectl get" prints of an object by default.
func Table(object value.Value, kind string, withNamespace bool) value.Value {
	var p program
	cells := []value.Value{object}
	if withNamespace {
		cells = []value.Value{value.Unknown(), object}
	}
	for column := range strings.FieldsSeq(columns(kind)) {
		var halves []value.Value
		for half := range strings.SplitSeq(column, "/") {
			var paths []value.Value
			for path := range strings.SplitSeq(half, "+") {
				if path[0] != '.' {
					path = ".status." + path
				}
				if column != "-" {
					paths = append(paths, p.descend(object, strings.Split(path[1:], ".")...))
				}
			}
			halves = append(halves, value.Derived(paths...))
		}
		cells = append(cells, value.Join(halves, "/"))
	}
	return value.Join(append(cells, value.Unknown()), " ")
}
