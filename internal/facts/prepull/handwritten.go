package prepull

import (
	"slices"
	"strings"

	"github.com/rolllint/rolllint/internal/facts/images"
	"github.com/rolllint/rolllint/internal/facts/nodes"
	"github.com/rolllint/rolllint/internal/facts/podcmd"
	"github.com/rolllint/rolllint/internal/model"
)

// handWritten recognises a pod that exists for its images: its containers do
// nothing, or tell the node's runtime to pull, or its name says so.
func handWritten(name model.Text, pod *model.Value, form Form) []Puller {
	puller, declared := Puller{Form: form}, saysPrepull(name)
	inits := pod.Get("initContainers").Elements()
	for i, container := range slices.Concat(inits, pod.Get("containers").Elements()) {
		image, isInit := container.Get("image"), i < len(inits)
		ref := images.Parse(image.Str())
		commands := podcmd.Of(container)
		switch pulls := runtimePulls(commands); {
		case len(pulls) > 0:
			for _, reference := range pulls {
				puller.Images = append(puller.Images, named(reference, container))
			}
			// A pod whose main container is still pulling already counts as ready.
			if !isInit && form == EveryNode && container.Get("readinessProbe") == nil {
				puller.Form = Background
			}
		case strings.Contains(ref.Name(), "pause"):
		case declared || idle(commands):
			// A container that does real work is the prepuller's tool, and not its load.
			load := idle(commands) || len(commands) == 1 && len(commands[0].Args) == 1 && strings.HasPrefix(commands[0].Args[0], "-")
			deliberate := load && (isInit || len(inits) == 0 && (declared || saysPrepull(container.Get("name").Str())))
			puller.Images = append(puller.Images, Image{Ref: ref, Span: keyOf(image), Deliberate: deliberate})
		default:
			return nil
		}
	}
	puller.Nodes = nodes.OfPod(pod)
	return []Puller{puller}
}

func saysPrepull(name model.Text) bool {
	joined := strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(string(name)))
	if strings.Contains(joined, "secret") {
		return false
	}
	return slices.ContainsFunc([]string{"prepull", "imagepull", "pullimage", "imagewarm", "imagepreload", "imageprefetch"},
		func(word string) bool { return strings.Contains(joined, word) })
}

// idle reports whether the commands are known to do nothing but pass time.
func idle(commands []podcmd.Command) bool {
	return len(commands) > 0 && !slices.ContainsFunc(commands, func(command podcmd.Command) bool {
		switch command.Program {
		case "echo", "printf":
			return command.Redirected
		case "tail":
			return !slices.Contains(command.Args, "/dev/null")
		}
		return !slices.Contains([]string{"true", ":", "exit", "sleep", "pause", "trap", "wait", "set", "date"}, command.Program)
	})
}

// runtimePulls returns the references of "crictl pull" and its like.
func runtimePulls(commands []podcmd.Command) []model.Text {
	var references []model.Text
	for _, command := range commands {
		words := append([]string{command.Program}, command.Args...)
		tool := slices.IndexFunc(words, func(word string) bool {
			return slices.Contains([]string{"crictl", "ctr", "docker", "nerdctl", "podman"}, word)
		})
		if tool >= 0 && slices.Contains(words[tool:len(words)-1], "pull") {
			references = append(references, model.Text(words[len(words)-1]))
		}
	}
	return references
}
