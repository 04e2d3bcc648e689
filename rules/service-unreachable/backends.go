package serviceunreachable

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rolllint/rolllint/internal/facts"
	"github.com/rolllint/rolllint/internal/facts/fields"
	"github.com/rolllint/rolllint/internal/facts/near"
	"github.com/rolllint/rolllint/internal/facts/refs"
	"github.com/rolllint/rolllint/internal/model"
	"github.com/rolllint/rolllint/internal/model/source"
)

// spelling is how a kind names its backends.
type spelling struct {
	// at leads to each backend, and name and port go on from there.
	at, name, port string
	// byTarget says that a number is that of the pods, not of the Service.
	byTarget bool
}

var (
	ingressBackends = []spelling{
		{at: "spec.rules.*.http.paths.*.backend.service", name: "name", port: "port.*"},
		{at: "spec.defaultBackend.service", name: "name", port: "port.*"},
		{at: "spec.rules.*.http.paths.*.backend", name: "serviceName", port: "servicePort"},
		{at: "spec.backend", name: "serviceName", port: "servicePort"},
	}
	gatewayBackends = []spelling{{at: "spec.rules.*.backendRefs.*", name: "name", port: "port"}}
	traefikBackends = []spelling{{at: "spec.routes.*.services.*", name: "name", port: "port"}}
	webhookBackends = []spelling{{at: "webhooks.*.clientConfig.service", name: "name", port: "port"}}
)

var spellings = map[string][]spelling{
	"networking.k8s.io/Ingress": ingressBackends, "extensions/Ingress": ingressBackends,
	"gateway.networking.k8s.io/HTTPRoute": gatewayBackends, "gateway.networking.k8s.io/GRPCRoute": gatewayBackends,
	"gateway.networking.k8s.io/TCPRoute": gatewayBackends, "gateway.networking.k8s.io/TLSRoute": gatewayBackends,
	"gateway.networking.k8s.io/UDPRoute": gatewayBackends,
	"traefik.io/IngressRoute":            traefikBackends, "traefik.containo.us/IngressRoute": traefikBackends,
	"traefik.io/IngressRouteTCP": traefikBackends, "traefik.containo.us/IngressRouteTCP": traefikBackends,
	"route.openshift.io/Route":                                    {{at: "spec", name: "to.name", port: "port.targetPort", byTarget: true}},
	"admissionregistration.k8s.io/MutatingWebhookConfiguration":   webhookBackends,
	"admissionregistration.k8s.io/ValidatingWebhookConfiguration": webhookBackends,
	"apiregistration.k8s.io/APIService":                           {{at: "spec.service", name: "name", port: "port"}},
}

// backend is a route's reference to a port of a Service.
type backend struct {
	model.Ref
	name, port fields.Field
	byTarget   bool
}

func backendsOf(route *model.Object) []backend {
	var found []backend
	for _, s := range spellings[route.Group()+"/"+route.Kind] {
		for _, entry := range fields.Root(route).Select(s.at) {
			b := backend{name: only(entry.Select(s.name)), port: only(entry.Select(s.port)), byTarget: s.byTarget}
			b.Ref = model.Ref{Kind: "Service", Name: b.name.Str(), Namespace: cmp.Or(entry.Get("namespace").Str(), route.Namespace)}
			// With "use-annotation", the name is that of an action of the AWS Load Balancer Controller.
			if b.Name != "" && b.port.Str() != "use-annotation" && entry.Get("group").Str() == "" && cmp.Or(entry.Get("kind").Str(), "Service") == "Service" {
				found = append(found, b)
			}
		}
	}
	return found
}

// brokenBackend is a route to a port that its Service lacks, or to a Service that is not there.
type brokenBackend struct {
	Route  *model.Object `json:"route"`
	Target model.Ref     `json:"target"`
	// Cause is "port", "removed" or "near-name".
	Cause string      `json:"cause"`
	At    source.Span `json:"at"`
	Path  []string    `json:"path"`
	// Service is the one that lacks the port, that has a near name, or that took the place of a removed one.
	Service *model.Object `json:"service"`
	Port    model.Text    `json:"port"`
	Has     []string      `json:"has"`
	// Meant is what At should say, if only one value is right.
	Meant *model.Value `json:"meant"`
	// Tolerated says that ingress-nginx serves the route, and takes a targetPort for the port.
	Tolerated bool        `json:"tolerated"`
	Edited    source.Span `json:"edited"`
}

func brokenBackends(u *facts.Unit) []brokenBackend {
	var found []brokenBackend
	for _, route := range u.Objects {
		if route.Inferred || route.Step.Options.DryRun || route.Step.Action == model.ActionDelete {
			continue
		}
		seen := map[[3]model.Text]bool{}
		for _, b := range backendsOf(route) {
			key := [3]model.Text{b.Namespace, b.Name, b.port.Str()}
			if broken, isBroken := judge(u, route, b); isBroken && !seen[key] {
				broken.Route, broken.Target, seen[key] = route, b.Ref, true
				found = append(found, broken)
			}
		}
	}
	return found
}

func judge(u *facts.Unit, route *model.Object, b backend) (_ brokenBackend, isBroken bool) {
	resolution := u.Resolve(route.Step, b.Ref)
	if resolution.Found == model.Yes {
		if b.port.Str() == "" || slices.ContainsFunc(resolution.Objects, func(service *model.Object) bool { return mayServe(service, b) }) {
			return brokenBackend{}, false
		}
		return wrongPort(u, route, b, resolution.Objects[0]), true
	}
	broken := brokenBackend{At: b.name.At(), Path: b.name.Path}
	var meant *refs.Supply
	isOnly := true
	if loss := refs.Lost(u, route.Step, b.Ref, resolution); loss != nil {
		broken.Cause, broken.Edited, meant = "removed", loss.At, loss.Successor
	} else if resolution.Found == model.No && len(refs.InOtherUnits(u, b.Ref)) == 0 {
		nearby, _ := refs.Lookalikes(u, route.Step, b.Ref)
		// Of a blue and a green Service, the one that no route finds is the idle one.
		isOnly = len(nearby) == 1
		if nearby = slices.DeleteFunc(nearby, func(supply refs.Supply) bool { return routed(u)[supply.By] }); len(nearby) == 1 {
			broken.Cause, meant = "near-name", &nearby[0]
		}
	}
	if meant != nil {
		broken.Service = meant.By
		if name := meant.Spelling(route.Step); isOnly && name != "" && meant.Name != b.Name {
			broken.Meant = model.Scalar(name, source.Span{})
		}
	}
	return broken, broken.Cause != ""
}

// routed holds the Services that some route finds.
var routed = facts.PerUnit(func(u *facts.Unit) map[*model.Object]bool {
	services := map[*model.Object]bool{}
	for _, route := range u.Objects {
		for _, b := range backendsOf(route) {
			for _, service := range u.Find(route.Step, b.Ref) {
				services[service] = true
			}
		}
	}
	return services
})

func mayServe(service *model.Object, b backend) bool {
	root := fields.Root(service)
	return !isWhole(service) || !root.Shows("spec.ports.*") || !b.port.Text.Known() || slices.ContainsFunc(root.Select("spec.ports.*"), func(port fields.Field) bool {
		return b.counterpart(port).Str().Equal(b.port.Text) != model.No ||
			// Only the pods tell which number a name stands for.
			b.byTarget && b.port.AsInt().Known() && !targetOf(port).AsInt().Known()
	})
}

// counterpart returns the field of a Service's port that the backend's is compared with.
func (b backend) counterpart(port fields.Field) fields.Field {
	switch {
	case !b.port.AsInt().Known():
		return port.Child("name")
	case b.byTarget:
		return targetOf(port)
	}
	return port.Child("port")
}

func wrongPort(u *facts.Unit, route *model.Object, b backend, service *model.Object) brokenBackend {
	broken := brokenBackend{Cause: "port", At: b.port.At(), Path: b.port.Path, Service: service, Port: b.port.Text}
	ports := fields.Root(service).Select("spec.ports.*")
	var meant []*model.Value
	for _, port := range ports {
		text, counterpart := port.Get("port").Str().String(), b.counterpart(port)
		if name := port.Get("name").Str(); name != "" {
			text = name.String() + " (" + text + ")"
		}
		broken.Has = append(broken.Has, text)
		isTarget := targetOf(port).Str() == b.port.Text
		broken.Tolerated = broken.Tolerated || isTarget && isOfNginx(route)
		if counterpart.Value != nil && counterpart.Text.Known() &&
			(isTarget || len(ports) == 1 && port.Get("protocol").Str() != "UDP" || !b.port.AsInt().Known() && len(near.Index([]string{string(counterpart.Text)}).Near(string(b.port.Text))) > 0) {
			meant = append(meant, counterpart.Value)
		}
	}
	broken.Has, broken.Meant = broken.Has[:min(len(broken.Has), mostPortsShown)], only(meant)
	if past := refs.PastOf(u); past != nil && past.Earlier(service) != nil {
		for _, port := range fields.Root(past.Earlier(service)).Select("spec.ports.*") {
			if was := b.counterpart(port); was.Str() == b.port.Text {
				broken.Edited = past.Blame(service, was.Value, service.Body.Get(was.Path...))
			}
		}
	}
	return broken
}

func isOfNginx(route *model.Object) bool {
	class := route.Body.Get("spec", "ingressClassName").Str() + route.Annotation("kubernetes.io/ingress.class").Str()
	return route.Kind == "Ingress" && (strings.Contains(string(class), "nginx") ||
		slices.ContainsFunc(route.Body.Get("metadata", "annotations").Fields(), func(annotation *model.Value) bool {
			return strings.HasPrefix(annotation.Key, "nginx.ingress.kubernetes.io/")
		}))
}
