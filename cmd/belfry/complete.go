package main

import (
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/belfry-cron/belfry/internal/config"
)

// addCompletion adds cobra's command, and makes an unknown shell an error. By
// default cobra prints its help on stdout, which the user would save as the script.
func addCompletion(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	cmd, _, _ := root.Find([]string{"completion"})
	cmd.Args = cobra.ArbitraryArgs
	cmd.RunE = func(*cobra.Command, []string) error {
		return badUse("name the shell: bash, zsh, fish or powershell")
	}
}

var (
	completeTask = firstArgument(func(c *config.Config) (names []string) {
		for _, t := range c.Tasks {
			names = append(names, cobra.CompletionWithDesc(t.Name, strings.Join(strings.Fields(t.Description), " ")))
		}
		return names
	})
	completeJobType = firstArgument(func(c *config.Config) (names []string) {
		for _, t := range c.Jobs {
			names = append(names, t.Name)
		}
		return names
	})
)

func firstArgument(list func(*config.Config) []string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return suggestions(cmd, typed, list), cobra.ShellCompDirectiveNoFileComp
	}
}

func completeParam(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	return suggestions(cmd, typed, func(c *config.Config) (params []string) {
		for _, t := range c.Tasks {
			if len(args) > 0 && strings.EqualFold(t.Name, args[0]) {
				for _, name := range slices.Sorted(maps.Keys(t.Params)) {
					params = append(params, name+"=")
				}
			}
		}
		return params
	}), cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}

// suggestions reads only the file, never a database. It returns none if the file does not load.
func suggestions(cmd *cobra.Command, typed string, list func(*config.Config) []string) []string {
	c, err := config.Load(cmd.Flag("config").Value.String())
	if err != nil {
		return nil
	}
	defer c.Close()
	return slices.DeleteFunc(list(c), func(word string) bool { return !strings.HasPrefix(word, typed) })
}

func oneOf(words ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)
}

// completeFlag panics if there is no such flag.
func completeFlag(cmd *cobra.Command, flag string, complete cobra.CompletionFunc) {
	if err := cmd.RegisterFlagCompletionFunc(flag, complete); err != nil {
		panic(err)
	}
}
