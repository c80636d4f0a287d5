// What was typed into cards. It outlives a switch of conversation and a reload.
import { signal } from "@preact/signals";
import { vscode } from "../common/host";

const inputs = signal(vscode.getState() ?? {});
const KEPT_INPUTS = 50;

export function kept<T>(key: string, initial: T): [T, (value: T) => void] {
  const set = (value: T) => {
    const others = Object.entries(inputs.value).filter(([other]) => other !== key);
    inputs.value = vscode.setState(
      Object.fromEntries([...others.slice(-KEPT_INPUTS), [key, value]]),
    );
  };
  return [(inputs.value[key] as T | undefined) ?? initial, set];
}
