//! Scripts that teach a shell to complete the command's flags.

#[derive(Clone, Copy, Debug)]
pub enum Shell {
    Bash,
    Fish,
    Zsh,
}

/// One way to write a flag, without its dashes.
pub struct Spelling {
    pub name: String,
    pub help: String,
    /// What stands for its value, if it takes one.
    pub placeholder: Option<&'static str>,
}

impl Shell {
    pub fn named(name: &str) -> Option<Shell> {
        [("bash", Shell::Bash), ("fish", Shell::Fish), ("zsh", Shell::Zsh)]
            .into_iter()
            .find_map(|(own, shell)| (own == name).then_some(shell))
    }

    pub fn script(self, flags: impl Iterator<Item = Spelling>) -> String {
        let (start, end) = match self {
            Shell::Bash => ("complete -o default -F _cutaway cutaway\n_cutaway() {\n  local flags=(\n", BASH_END),
            Shell::Fish => ("complete -c cutaway -n __fish_use_subcommand -a 'explain heap'\n", ""),
            Shell::Zsh => ("#compdef cutaway\n_arguments -S \\\n", ZSH_END),
        };
        [start, &flags.map(|flag| self.line(flag)).collect::<String>(), end].concat()
    }

    fn line(self, Spelling { name, help, placeholder }: Spelling) -> String {
        let help = help.replace('\'', r"'\''");
        match (self, placeholder) {
            (Shell::Bash, _) => format!("    --{name}\n"),
            (Shell::Fish, None) => format!("complete -c cutaway -l {name} -d '{help}'\n"),
            (Shell::Fish, Some("FILE")) => format!("complete -c cutaway -l {name} -r -d '{help}'\n"),
            (Shell::Fish, Some(_)) => format!("complete -c cutaway -l {name} -x -d '{help}'\n"),
            (Shell::Zsh, None) => format!("  '--{name}[{help}]' \\\n"),
            (Shell::Zsh, Some("FILE")) => format!("  '*--{name}=[{help}]:FILE:_files' \\\n"),
            (Shell::Zsh, Some(value)) => format!("  '*--{name}=[{help}]:{value}:' \\\n"),
        }
    }
}

/// With no reply, bash completes the names of files.
const BASH_END: &str = r#"  )
  COMPREPLY=()
  if [[ $2 == -* ]]; then
    COMPREPLY=($(compgen -W "${flags[*]}" -- "$2"))
  elif ((COMP_CWORD == 1)) && [[ -n $2 && -z $(compgen -f -- "$2") ]]; then
    COMPREPLY=($(compgen -W "explain heap" -- "$2"))
  fi
}
"#;

const ZSH_END: &str = "  '1: :{_alternative \"commands:command:(explain heap)\" files:file:_files}' '*:file:_files'\n";
