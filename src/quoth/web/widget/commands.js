// What Copy takes from a code block: a session's commands without prompts or output, and other code as it is.

const ANNOTATION = /[ \t]*(?:(?:#|\/\/|--|;) ?\(\d+\)!|\/\* ?\(\d+\)! ?\*\/|<!-- ?\(\d+\)! ?-->)[ \t]*$/;
const SHELL = /^((ba|z|fi)?sh|shell|powershell|pwsh|ps1|cmd|bat)$/;
const PLAIN = /^(|text|txt|plain(text)?|none)$/;
const SESSION = /console|session|terminal|con$/;
const PROMPT = /^ *(?:\(\S+\) )?(?:(?:\[?[\w.-]+@[\w.-]+[^$#]*?[$#]|[$%❯]) +|(PS(?: [^>]*)?|[A-Z]:\\[^>]*)> *)/;
const HERE_DOCUMENT = /(?<!<)<<-? *\\?(['"]?)([A-Za-z_]\w*)\1(.*)(?:\n.*)*?\n\s*\2$/gm;
const INERT = /\\.|'[^']*'|"(?:\\[^]|[^"\\])*"|(?<!\S)#.*|\(\([^()]*\)\)/g;

/** @param {string} code @param {string} [language] */
export function runnable(code, language = "") {
  const lines = code.split("\n").flatMap((line) => {
    const bare = line.replace(ANNOTATION, "");
    return bare || !line ? [bare] : [];
  });
  const kind = language.toLowerCase();
  // A prompt further down a program is part of it, as in a docstring.
  const opening = SESSION.test(kind) ? lines : lines.filter((line) => !/^\s*(#|\/\/|$)/.test(line)).slice(0, 1);
  const first = opening.find((line) => PROMPT.test(line) || /^ *>>> /.test(line));
  if (first && !PROMPT.test(first)) return pythonStatements(lines).join("\n");
  // In a block with no language, `%` may as well open a comment.
  const typed = first && (SHELL.test(kind) || SESSION.test(kind) || (PLAIN.test(kind) && first[0] !== "%"));
  return (typed ? shellCommands(lines) : lines).join("\n");
}

/** @param {string[]} lines */
function pythonStatements(lines) {
  const statements = `${lines.join("\n")}\n`.match(/^ *>>>( .*)?\n( *\.\.\.( .*)?\n)*/gm) ?? [];
  const bare = statements.map((statement) => statement.replace(/^ *(>>>|\.\.\.) ?/gm, "").trimEnd());
  // The interpreter needs a blank line after an indented block.
  return bare.map((statement) => (/^.*:\n/m.test(statement) ? `${statement}\n` : statement));
}

/** @param {string[]} lines */
function shellCommands(lines) {
  const commands = [];
  for (let at = 0; at < lines.length; at += 1) {
    const [prompt, windows] = lines[at].match(PROMPT) ?? [];
    if (!prompt) continue;
    for (let end = at; end < lines.length; end += 1) {
      // Only a here-document has lines that look like prompts.
      const cut = end > at && PROMPT.test(lines[end]) && !lines[at].includes("<<");
      const more = lines.slice(at + 1, end + 1);
      // `>` is the second prompt only if every further line has it. Else it is a redirection, or text.
      const prompted = more.every((line) => /^>>?( |$)/.test(line));
      const command = [lines[at].slice(prompt.length), ...more.map((line) => (prompted ? line.replace(/^>+ ?/, "") : line))].join("\n");
      const open = cut || (windows ? /[`^|]$/.test(command) : isUnfinished(command));
      if (open && !cut && end < lines.length - 1) continue;
      // What never ends, as with a stray apostrophe, is a command of one line.
      commands.push(open ? command.split("\n")[0] : command);
      if (!open) at = end;
      break;
    }
  }
  return commands;
}

/** Whether a shell would ask for another line. @param {string} command */
function isUnfinished(command) {
  const bare = command.replace(HERE_DOCUMENT, "$3").replace(INERT, "_");
  /** @param {RegExp} pattern */
  const count = (pattern) => bare.match(pattern)?.length ?? 0;
  const opened = count(/[({]|(^|[;&|]|\b(do|then|else) ) *(if|for|while|until|case) /gm);
  const closed = count(/[)}]|(^|;)\s*(fi|done|esac)\b/gm) - count(/;;/g);
  return /['"]|(?<!<)<<(?!<)|(\\|\||&&) *$/.test(bare) || opened > closed;
}
