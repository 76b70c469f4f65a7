//! Kubernetes and the tools around it.

use kingsentry_messages::services as say;
use kingsentry_shell::{Hole, Outcome};

use super::{Call, CommandLine, Handler, TABLES, Tier, any_of, containers};
use crate::analysis::Site;
use crate::programs::table::Effect::{Code, Deploys, Harmless, Harms, HarmsUnlessForTests, Prints};
use crate::programs::table::Table;
use crate::rules::infra;
use crate::words::is_one_of;

pub(super) static TABLE: Table = Table {
    entries: &[
        (Code(exec), "kubectl exec|rsh|debug"),
        (Code(run_pod), "kubectl run"),
        (Code(copy), "kubectl cp"),
        (Code(delete_replaceable), "kubectl delete"),
        (
            Harmless,
            "
            kubectl apply view-last-applied
            kubectl set|patch --local
            kubectl delete pod|pods|po --field-selector=status.phase=succeeded|status.phase=failed|status.phase==succeeded|status.phase==failed
            kops delete cluster !--yes|-y
            eksctl delete nodegroup -f|--config-file !--approve",
        ),
        (
            Prints(Hole::Secret, say::cluster_secrets),
            "
            kubectl get secret|secrets|secret.*|secrets.*|secret,*|secrets,* -o|--output|--template=json|*yaml|*.data*|*{.}*
            kubectl get *,secret|*,secrets|*,secret,*|*,secrets,* -o|--output|--template=json|*yaml|*.data*|*{.}*
            kubectl get .. secret/*|secrets/* -o|--output|--template=json|*yaml|*.data*|*{.}*
            kubectl get --raw=*/secrets|*/secrets/*
            kubectl config view --raw|--flatten
            kubectl view-secret|extract
            helm get manifest|all|values",
        ),
        (
            Prints(Hole::Credential, say::cluster_token),
            "
            kubectl create token
            kubectl whoami -t|--show-token
            argocd account generate-token
            argocd admin initial-password",
        ),
        (
            Harms(&infra::DESTROY, say::deletes_from_cluster),
            "
            kubectl delete|delete-project
            kubectl replace|apply --force|--prune
            helm uninstall|delete|del|un
            helmfile destroy|delete
            eksctl|kops|flux|velero delete
            flux|istioctl|cilium uninstall
            skaffold|kapp|garden delete
            devspace purge
            tilt down --delete-namespaces
            kubectl patch -p|--patch=*finalizers*
            argocd app|appset|proj|cluster delete|rm
            argocd app sync --prune|--force|--replace
            kubeadm|talosctl|k0s reset",
        ),
        (
            HarmsUnlessForTests(&infra::DESTROY, say::deletes_local_cluster),
            "
            kind|minikube delete
            k3d cluster delete",
        ),
        (
            Harms(&infra::OUTAGE, say::stops_workloads),
            "
            kubectl drain|cordon
            kubectl adm drain|cordon
            kubectl taint .. *:noexecute
            kubectl scale --replicas=0
            eksctl drain",
        ),
        (
            Harms(&infra::ACCESS, say::makes_cluster_administrator),
            "
            kubectl create clusterrolebinding --clusterrole=cluster-admin
            kubectl adm policy add-cluster-role-to-* cluster-admin
            kubectl certificate approve",
        ),
        (
            Deploys(Tier::Unnamed),
            "
            kubectl apply|replace|patch|edit|set|scale
            kubectl rollout restart|undo
            helm install|upgrade|rollback
            helmfile apply|sync
            argocd app sync|rollback
            skaffold run|deploy",
        ),
    ],
    valued: "
        kubectl -n --namespace --context --cluster --kubeconfig --user --as --as-group --as-uid -s --server --token -v --v
        kubectl --cache-dir --certificate-authority --client-certificate --client-key --tls-server-name --request-timeout
        kubectl -c --container -f --filename -l --selector -o --output --pod-running-timeout --image --env --target
        kubectl --grace-period --timeout --retries
        helm -n --namespace --kube-context --kubeconfig",
    switches: "kubectl -i -t -q -A --stdin --tty --rm --wait --now --ignore-not-found",
    ..Table::EMPTY
};

pub(super) fn handler(name: &str) -> Option<Handler> {
    is_one_of(name, "kubectl oc kubecolor k microk8s.kubectl microk8s k3s minikube").then_some(kubectl)
}

fn kubectl(call: &mut Call<'_, '_>) -> Outcome {
    let words = match call.arguments {
        [first, dashes, rest @ ..] if first == "kubectl" && dashes == "--" => rest,
        [first, rest @ ..] if first == "kubectl" => rest,
        _ if call.name == "minikube" => return super::judge_verbs(call),
        words => words,
    };
    super::judge(call, &TABLES.read("kubectl", words))
}

/// `context/namespace/name`, as far as the command says.
fn place(line: &CommandLine<'_>, name: &str) -> String {
    let parts = [line.args.value("--context"), line.args.value("-n --namespace"), Some(name)];
    parts.into_iter().flatten().collect::<Vec<_>>().join("/")
}

fn exec(call: &mut Call<'_, '_>, line: &CommandLine<'_>, rest: &[&str]) -> Option<Outcome> {
    let readings = line.args.starts(line.args.operands.len() - rest.len()).filter_map(<[_]>::split_first);
    let commands = readings
        .map(|(pod, command)| (pod, if line.args.dashes.is_some() { line.args.tail() } else { command }));
    let mut commands = commands.filter(|(_, command)| !command.is_empty()).peekable();
    commands.peek()?;
    Some(any_of(
        commands
            .map(|(pod, command)| call.run_at(Site::Remote { name: place(line, pod) }, None, &[], command)),
    ))
}

fn run_pod(call: &mut Call<'_, '_>, line: &CommandLine<'_>, rest: &[&str]) -> Option<Outcome> {
    let command = Some(line.args.tail()).filter(|command| !command.is_empty())?;
    let site = Site::Container { name: place(line, rest.first()?), mounts: Vec::new(), is_disposable: true };
    Some(call.run_at(site, None, &line.args.values("--env").collect::<Vec<_>>(), command))
}

fn copy(call: &mut Call<'_, '_>, line: &CommandLine<'_>, paths: &[&str]) -> Option<Outcome> {
    containers::copy(call, &line.args, line.args.operands.len() - paths.len());
    None
}

/// An outcome, if nobody would miss what is deleted.
fn delete_replaceable(call: &mut Call<'_, '_>, line: &CommandLine<'_>, objects: &[&str]) -> Option<Outcome> {
    let is_replaceable = is_one_pod(objects) && !line.args.has("--all") && Tier::of(call) != Tier::Production;
    is_replaceable.then(Outcome::unknown)
}

/// Deleting one pod is how it is restarted, and a job is deleted to be run again.
fn is_one_pod(objects: &[&str]) -> bool {
    let (kind, name) = match objects {
        [kind, name] => (*kind, *name),
        [object] => object.split_once('/').unwrap_or_default(),
        _ => return false,
    };
    is_one_of(kind, "pod pods po job jobs") && !Hole::any_in(name)
}
