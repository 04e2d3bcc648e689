// Command rolllint finds the Kubernetes deploy that will time out, the wait that
// proves nothing, the object that arrives too early and the rollout that cannot
// move.
package main

import (
	"context"
	"os"

	"github.com/rolllint/rolllint/internal/cli"
	_ "github.com/rolllint/rolllint/internal/lategc"
)

func main() {
	os.Exit(cli.Main(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
