package main

import (
	"cmp"
	"errors"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/postern-mcp/postern/api/v1alpha1"
	"github.com/postern-mcp/postern/internal/inspect"
	"github.com/postern-mcp/postern/internal/kubeclient"
)

// requestTimeout replaces kubectl's default, which is to wait for ever.
const requestTimeout = 30 * time.Second

// clusterFlags are kubectl's.
type clusterFlags struct {
	kubeconfig    string
	overrides     clientcmd.ConfigOverrides
	allNamespaces bool
	output        format
}

// addTo adds the flags to cmd and its subcommands. Help shows the common ones.
func (f *clusterFlags) addTo(cmd *cobra.Command) {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	clientcmd.BindOverrideFlags(&f.overrides, flags, clientcmd.RecommendedConfigOverrideFlags(""))
	flags.VisitAll(func(flag *pflag.Flag) { flag.Hidden = flag.Name != "namespace" && flag.Name != "context" })
	flags.StringVar(&f.kubeconfig, "kubeconfig", "", "the kubeconfig file; kubectl's other connection flags work too")
	cmd.PersistentFlags().AddFlagSet(flags)
	f.output.addFlag(cmd)
}

func (f *clusterFlags) addAllNamespaces(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&f.allNamespaces, "all-namespaces", "A", false, "look in every namespace")
}

func (f *clusterFlags) open() (*inspect.Cluster, error) {
	config, namespace, err := kubeclient.Load(f.kubeconfig, &f.overrides)
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("no cluster is configured; set KUBECONFIG or pass --kubeconfig")
	} else if err != nil {
		return nil, err
	}
	config.Timeout = cmp.Or(config.Timeout, requestTimeout)
	if f.allNamespaces {
		namespace = metav1.NamespaceAll
	}
	return inspect.Open(config, namespace)
}

// run makes a command's RunE of a function that needs the cluster.
func (f *clusterFlags) run(do func(cmd *cobra.Command, cluster *inspect.Cluster, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		cluster, err := f.open()
		if err != nil {
			return err
		}
		if err = do(cmd, cluster, args); meta.IsNoMatchError(err) {
			return errors.New("this cluster lacks Postern's resource definitions; install the chart, or pick another --context")
		}
		return err
	}
}

// complete offers the names of the objects of a kind.
func (f *clusterFlags) complete(kind string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, _ string) (names []string, _ cobra.ShellCompDirective) {
		var list metav1.PartialObjectMetadataList
		list.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(kind + "List"))
		if cluster, err := f.open(); err == nil && cluster.Client.List(cmd.Context(), &list, client.InNamespace(cluster.Namespace)) == nil {
			for _, item := range list.Items {
				names = append(names, item.Name)
			}
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	}
}

// addRefFlag adds a flag whose value is the name of an object of a kind.
func (f *clusterFlags) addRefFlag(cmd *cobra.Command, value *string, name, kind, usage string) {
	cmd.Flags().StringVar(value, name, "", usage)
	_ = cmd.RegisterFlagCompletionFunc(name, f.complete(kind)) // the flag exists
}

// each does something to every named object, goes on past failures, and says what it did.
func (f *clusterFlags) each(cmd *cobra.Command, cluster *inspect.Cluster, names []string, kind, done string, do func(metav1.ObjectMeta) error) error {
	type change struct {
		Kind      string `json:"kind"`
		Namespace string `json:"namespace"`
		Name      string `json:"name"`
		Result    string `json:"result"`
	}
	changes := []change{}
	var failures []error
	for _, name := range names {
		if err := do(metav1.ObjectMeta{Namespace: cluster.Namespace, Name: name}); err != nil {
			failures = append(failures, err)
			continue
		}
		changes = append(changes, change{kind, cluster.Namespace, name, done})
		if f.output != formatJSON {
			cmd.Printf("%s %s %s\n", kind, name, done)
		}
	}
	if f.output == formatJSON {
		failures = append(failures, printJSON(cmd, changes))
	}
	return errors.Join(failures...)
}

// printRows prints a table whose first column, the namespace, is left out where there is only one.
func (f *clusterFlags) printRows(cmd *cobra.Command, rows [][]string) error {
	for i := range rows {
		if !f.allNamespaces {
			rows[i] = rows[i][1:]
		}
	}
	return printTable(cmd, rows)
}

// newGroupCommand is a command that only holds others. Unlike cobra's own, it fails on a mistyped one.
func newGroupCommand(use, short string) *cobra.Command {
	return &cobra.Command{
		Use: use, Aliases: []string{use + "s"}, Short: short, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
}
