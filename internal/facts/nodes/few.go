package nodes

import (
	"path"
	"slices"
	"strings"
)

// Hosts returns how many nodes the placement lists by name, and 0 if it allows others.
func (p Placement) Hosts() int {
	count := 0
	for _, t := range p.alternatives() {
		at := slices.IndexFunc(t, func(r requirement) bool { return r.key == labelHostname && r.operator == "In" })
		if at < 0 {
			return 0
		}
		count += len(t[at].values)
	}
	return count
}

// Narrow reports whether the placement is a role that few nodes have, such as the control plane.
func (p Placement) Narrow() bool {
	isFew := func(role string) bool {
		return slices.Contains([]string{"control-plane", "controlplane", "master", "etcd", "infra", "ingress", "edge"}, role)
	}
	for _, t := range p.alternatives() {
		if !slices.ContainsFunc(t, func(r requirement) bool {
			prefix, name := path.Split(r.key)
			byKey := prefix == "node-role.kubernetes.io/" && isFew(name)
			byValue := strings.HasSuffix(name, "role") && len(r.values) == 1 && isFew(string(r.values[0]))
			return !r.negative() && (byKey || byValue)
		}) {
			return false
		}
	}
	return true
}
