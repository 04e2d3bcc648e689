package ansible_test

import (
	"testing"

	"github.com/rolllint/rolllint/analyzers/internal/ci/citest"
)

var cases = []citest.Case{
	{Name: "roles, variables, loops and blocks", Archive: `
-- site.yml --
- hosts: all
  vars: {tier: gold}
  roles: [{role: app, name_of: web}]
  tasks:
    - set_fact: {next: "{{ tier }}-2"}
    - block:
        - command: RESTART {{ item }}
          loop: ["{{ next }}", "{{ unset | default('b') }}"]
        - {command: RESTART never, when: tier != 'gold'}
        - {pause: seconds=5, when: unset is defined}
      rescue:
        - {shell: "RESTART {{ unset }}", ignore_errors: yes}
-- shared/app/defaults/main.yml --
tier: bronze
space: shop
-- shared/app/tasks/main.yml --
- include_tasks: apply.yml
-- shared/app/tasks/apply.yml --
- kubernetes.core.k8s:
    template: config.j2
    namespace: "{{ space }}"
    wait: true
    wait_timeout: 30
- k8s: {kind: Namespace, name: "{{ space }}"}
  register: made
  until: made is not failed
- k8s:
    definition: {apiVersion: apps/v1, kind: Deployment, metadata: {name: old}, spec: {template: {}}}
    wait: true
    wait_condition: {type: Available}
-- shared/app/templates/config.j2 --
apiVersion: v1
kind: ConfigMap
metadata:
{% if tier == 'gold' %}
  name: {{ name_of }}-{{ tier }}
{% else %}
  name: plain
{% endif %}
`, Want: `
site.yml
  shared/app/tasks/apply.yml:1 apply wait ConfigMap/shop/web-gold timeout=30s
  shared/app/tasks/apply.yml:6 apply Namespace//shop retried
  shared/app/tasks/apply.yml:9 patch wait old old (== Deployment.status.conditions.Available.status True)
  7 restart gold-2
  7 restart b
  10 sleep conditional
  12 restart ${unset} cleanup tolerated
`},
	{Name: "conditions on objects", Archive: `
-- site.yml --
- hosts: all
  tasks:
    - k8s_info: {kind: Pod}
      register: r
      until: r.resources | length > 0
    - k8s_info: {kind: Pod}
      register: r
      until: r.resources == []
    - k8s_info: {kind: Pod}
      register: r
      until: r.resources[0].status.phase in ['Running', 'Succeeded']
    - k8s_info: {kind: Pod}
      register: r
      until: (r.resources | first)['status'].get('ready') | default(0) | int >= wanted
    - k8s_info: {kind: Pod}
      register: r
      until: r.resources[0].status.conditions | selectattr('type', 'eq', 'Ready') | map(attribute='status') | first == 'True'
    - k8s_info: {kind: Pod}
      register: r
      until: r.resources | rejectattr('status.phase', 'equalto', 'Running') | list | length == 0
    - k8s_info: {kind: Pod}
      register: r
      until: r | json_query("resources[*].status.conditions[?type=='Ready'].status") | flatten | unique == ['True']
`, Want: `
site.yml
  5 wait (exists Pod) timeout=15s
  8 wait (not (exists Pod)) timeout=15s
  11 wait (or (== Pod.status.phase Running) (== Pod.status.phase Succeeded)) timeout=15s
  14 wait (>= Pod.status.ready ${wanted}) timeout=15s
  17 wait (== Pod.status.conditions.Ready.status True) timeout=15s
  20 wait (== Pod.status.phase Running) timeout=15s
  23 wait (== Pod.status.conditions.Ready.status True) timeout=15s
`},
	{Name: "conditions on what a command prints", Archive: `
-- site.yml --
- hosts: all
  tasks:
    - shell: kubectl get pod web -o json
      register: r
      until: (r.stdout | from_json).status.phase == 'Running'
`, Want: `
site.yml
  5 wait web (== Pod.status.phase Running) timeout=15s
`},
	{Name: "conditions on a printed field", Archive: `
-- site.yml --
- hosts: all
  tasks:
    - command: kubectl get pod web -o jsonpath={.status.phase}
      register: r
      until: r.stdout is search('Running')
`, Want: `
site.yml
  5 wait web (contains Pod.status.phase Running) timeout=15s
`},
	{Name: "a task file that includes itself", Archive: `
-- tasks.yml --
- command: RESTART {{ a }}
  vars: {a: "{{ a }}"}
- include_tasks: tasks.yml
`, Want: `
tasks.yml
  1 restart ${a}
`},
}

func TestUnits(t *testing.T) { citest.Run(t, cases) }

func FuzzAnalyzer(f *testing.F) { citest.Fuzz(f, "site.yml", cases) }
