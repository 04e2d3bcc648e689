// Package subjects shapes facts as the input of rules. Each subject is a struct
// whose JSON tags are its fields in Rego; docs/policy-input.md lists them.
//
// A rule is compiled and evaluated only when one of its subjects is present, so
// a subject should be narrow: one document for each thing that is worth a look.
package subjects

import (
	"reflect"

	"github.com/rolllint/rolllint/internal/facts"
	"github.com/rolllint/rolllint/internal/facts/needs"
)

// Subject is one kind of input document.
type Subject struct {
	Name string
	// Type is the struct that a document is made from.
	Type reflect.Type
	// Collect returns the unit's documents. It is nil for a subject that belongs to no unit.
	Collect func(*facts.Unit) []Document
}

// All returns every subject.
func All() []Subject {
	return []Subject{
		define("object", objects),
		define("workload", workloads),
		define("step", steps),
		define("wait", waits),
		{Name: "problem", Type: reflect.TypeFor[Problem]()},
		{Name: "unused_ignore", Type: reflect.TypeFor[UnusedIgnore]()},
		define("misspelling", misspellings),
		define("unsupported_wait", unsupportedWaits),
		define("daemonset_wait", daemonSetWaits),
		define("surge", surges),
		define("rejection", rejections),
		define("tight_budget", tightBudgets),
		define("scaled_twice", scaledTwice),
		define("namespace_gap", gapsOf(needs.Namespaces, "metadata", "namespace")),
		define("kind_gap", gapsOf(needs.Kinds, "kind")),
		define("webhook_gap", gapsOf(needs.Webhooks)),
		define("rivalry", rivalries),
		define("deadlock", deadlocks),
		define("blind_wait", blindWaits),
		define("versioned_field", versionedFields),
		define("reapplied_job", reappliedJobs),
		define("version_operator_flag", versionOperatorFlags),
		define("gate", allGates),
		define("pool_comparison", poolComparisons),
		define("pool_gate", poolGates),
		define("upgrade_gate", upgradeGates),
		define("ready_gate", readyGates),
		define("job_gate", jobGates),
		define("release_job", releaseJobs),
		define("race", races),
		define("unbounded_wait", unboundedWaits),
		define("ignored_wait", ignoredWaits),
		define("unawaited_deploy", unawaitedDeploys),
		define("stray_checksum", strayChecksums),
		define("same_tag", sameTags),
		define("interruption", interruptions),
		define("tight_wait", tightWaits),
		define("cold_pull", coldPulls),
		define("replacement", replacements),
		define("unguarded_start", unguardedStarts),
	}
}

func define[T any](name string, collect func(*facts.Unit) []T) Subject {
	return Subject{Name: name, Type: reflect.TypeFor[T](), Collect: func(u *facts.Unit) []Document {
		var documents []Document
		for _, content := range collect(u) {
			documents = append(documents, NewDocument(name, content))
		}
		return documents
	}}
}
