package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/belfry-cron/belfry/examples"
	"github.com/belfry-cron/belfry/internal/config"
)

func initCommand() *cobra.Command {
	var example bool
	cmd := &cobra.Command{
		Use:   "init [DIR]",
		Short: "Write a starter belfry.yaml, or the example shop",
		Long:  "Write a starter belfry.yaml with fresh tokens, or the example shop. No file is ever replaced.",
		Args:  cobra.MaximumNArgs(1),
		RunE: withExitCode(func(cmd *cobra.Command, args []string) error {
			dir := "."
			if len(args) > 0 {
				dir = cmp.Or(args[0], dir)
			}
			if !example {
				if err := examples.WriteStarter(dir); err != nil {
					return err
				}
				fmt.Printf(starterText, filepath.Join(dir, config.FileName), configFlag(dir))
				return nil
			}
			shop, err := examples.WriteShop(cmd.Context(), dir)
			if err != nil {
				return err
			}
			fmt.Printf(shopText, dir, configFlag(dir), cmp.Or(os.Getenv("BELFRY_LISTEN"), config.DefaultListen),
				shop.AdminPassword, shop.CronToken)
			return nil
		}),
	}
	cmd.Flags().BoolVar(&example, "example", false, "write a small shop with a database, tasks and jobs to try")
	return cmd
}

const starterText = `Wrote %[1]s. Next:

  belfry run hello%[2]s
  belfry serve%[2]s
`

const shopText = `Wrote the example shop to %[1]s. Its README.md walks you through it. Start it with

  belfry serve%[2]s

and sign in:

  Dashboard  http://%[3]s/
  Username   admin
  Password   %[4]s

Start a task as cron would:

  curl 'http://%[3]s/cron/shop/order/expire?token=%[5]s'

The password and the tokens are in the shop's .env.
`

var shellSafe = regexp.MustCompile(`^[\w./-]+$`)

// configFlag is what a command line needs to find the file in dir.
func configFlag(dir string) string {
	path := filepath.Join(dir, config.FileName)
	if path == config.FileName {
		return ""
	}
	if !shellSafe.MatchString(path) {
		path = "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
	}
	return " --config " + path
}
