//! Publishing packages, and taking them back.

use kingsentry_messages::services as say;
use kingsentry_shell::Hole;

use crate::programs::table::Effect::{Harmless, Harms, Prints};
use crate::programs::table::Table;
use crate::rules::publish;

pub(super) static TABLE: Table = Table {
    entries: &[
        (
            Harmless,
            "
            dotnet|yalc|nats publish
            cargo publish -n
            dart|flutter pub publish -n
            semantic-release|release-it -d|-v
            semantic-release version|changelog|generate-config
            goreleaser build|check|init
            goreleaser --snapshot|--skip-publish
            goreleaser --skip=*publish*
            np --preview|--no-publish
            fastlane deliver|supply|pilot download_*|init|builds|list|find
            gradle|gradlew -m
            mvn|mvnw -DaltDeploymentRepository=*file:*
            gradle|gradlew .. *publish*local*",
        ),
        (
            Harms(&publish::RELEASE, say::publishes_version),
            "
            npm|pnpm|yarn|bun|deno|jsr|lerna|changeset|rush|vsce|ovsx|cargo|poetry|uv|pdm|hatch|flit|rye|maturin publish
            yarn npm publish
            yarn workspace * publish
            yarn workspaces foreach .. publish
            nx release !--skip-publish
            cargo release|smart-release -x|--execute
            cargo workspaces|ws publish
            twine|maturin|cabal|stack|conan|anaconda|luarocks|snapcraft|charmcraft upload
            cpan-upload|dput
            lein deploy
            web-ext sign
            rebar3|swift|ansible-galaxy .. publish
            skopeo copy * docker://*
            setup.py .. upload
            gem|nuget|helm|oras|crane|choco|buf|buildah|ollama|butler push
            rake release
            dotnet nuget push
            pod trunk push
            dart|flutter pub publish
            mix hex.publish
            mvn|mvnw .. deploy|deploy:*|release:perform|nexus-staging:release|jib:build
            gradle|gradlew|sbt .. publish|*:publish|publishto*|publishall*|publishplugins|publishsigned|uploadarchives|jib
            gradle|gradlew .. *publish*bundle|*publish*apk|*publish*apps|*promote*artifact !--track|--promote-track=internal
            semantic-release|release-it|np
            goreleaser release|publish
            goreleaser --clean
            release-plz release
            eas submit
            altool --upload-app|--upload-package
            fastlane deliver|supply|pilot|release
            fastlane ios|android|mac release
            shorebird patch
            appcenter codepush release*|promote
            hf|huggingface-cli upload",
        ),
        (
            Harms(&publish::WITHDRAW, say::withdraws_version),
            "
            npm|pnpm|yarn|vsce unpublish|deprecate
            cargo|gem yank !--undo
            nuget|crane|skopeo delete
            dotnet nuget delete
            pod trunk delete|deprecate
            hf|huggingface-cli repo-files .. delete
            mix hex.retire",
        ),
        (
            Harms(&publish::WITHDRAW, say::changes_package_access),
            "
            npm|pnpm|yarn owner|author|dist-tag|dist-tags|tag|team|org add|rm|remove|set|destroy
            npm|pnpm access public|restricted|grant|revoke|set
            npm token revoke
            cargo|gem owner -a|--add|-r|--remove",
        ),
        (
            Prints(Hole::Credential, say::registry_token),
            "
            npm token create
            npm|pnpm|yarn config get *authtoken|*_auth|*_password",
        ),
    ],
    valued: "
        cargo -p --package --manifest-path -F --features -Z
        npm|pnpm|yarn|bun --filter -F --prefix -C --dir --cwd
        mvn|mvnw -P --activate-profiles -pl --projects -f --file -s --settings -rf -T
        gradle|gradlew -x --exclude-task -p --project-dir --tests --group --task --track --promote-track",
    switches: "gradle|gradlew -q -i -s -d --info --stacktrace --offline --parallel --continue --scan --build-cache",
    word_options: "mvn mvnw gradle gradlew sbt dotnet nuget",
    ..Table::EMPTY
};
