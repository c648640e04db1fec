// Surrogate fits, inspects, evaluates and serves surrogate models. It is also the trainer of the operator's Jobs.
package main

import (
	"os"

	"example.com/surrogate-operator/internal/cli"
	_ "example.com/surrogate-operator/internal/kernel/fastblas"
)

// version is set by the linker.
var version string

func main() { os.Exit(cli.Execute(cli.New(version))) }
