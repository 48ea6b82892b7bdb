// Command hourgate-iceberg makes one change to an Iceberg table. hourgate runs it, and nobody else needs to.
package main

import (
	"context"
	"fmt"
	"os"

	"github.com/hourgate/hourgate/internal/storage/icebergtable"
)

// version is set by the Makefile.
var version = "dev"

func main() {
	if len(os.Args) > 1 {
		fmt.Printf("hourgate-iceberg %s\nhourgate runs this program for loaders that have the key iceberg. Keep the two in one folder.\n", version)
		return
	}
	if err := icebergtable.Serve(context.Background(), os.Stdin, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "hourgate-iceberg:", err)
		os.Exit(2)
	}
}
