import { useMutation, useQueryClient } from "@tanstack/react-query";
import { Lock, type LucideIcon } from "lucide-react";
import { type ReactNode, useEffect, useId, useRef, useState } from "react";
import { createPortal } from "react-dom";
import { useCaller } from "../state/caller.ts";
import { announce } from "../state/notice.ts";
import { useWords } from "../words/words.ts";
import { Failure } from "./states.tsx";

interface ActionProps {
  label: string;
  icon: LucideIcon;
  look?: "primary" | "danger";
  /** The dialog's question, and the button that says yes. */
  title: string;
  confirm: string;
  /** Runs the action, and returns the notice to show. */
  perform(form: FormData): Promise<string>;
  /** The consequence, and any fields. */
  children: ReactNode;
}

/** A button for an operator's action. Its dialog explains the effect first, or says that the key lacks the role. */
export function Action(props: ActionProps): ReactNode {
  const [open, setOpen] = useState(false);
  const { canOperate } = useCaller();
  const Icon = canOperate ? props.icon : Lock;
  return (
    <>
      <button
        type="button"
        className={canOperate ? props.look : "locked"}
        aria-haspopup="dialog"
        onClick={() => setOpen(true)}
      >
        <Icon />
        {props.label}
      </button>
      {open && createPortal(<Confirmation {...props} onClose={() => setOpen(false)} />, document.body)}
    </>
  );
}

function Confirmation({
  title,
  confirm,
  look,
  perform,
  children,
  onClose,
}: ActionProps & { onClose(): void }): ReactNode {
  const { common, codes } = useWords();
  const { role, canOperate } = useCaller();
  const queryClient = useQueryClient();
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const action = useMutation({
    mutationFn: perform,
    onSuccess(result) {
      announce(result);
      dialog.current?.close();
    },
    // Reload after a failure too, because the action may have been partly done.
    onSettled: () => void queryClient.invalidateQueries(),
  });
  useEffect(() => dialog.current?.showModal(), []);

  return (
    <dialog
      ref={dialog}
      aria-labelledby={titleId}
      onClose={onClose}
      onCancel={(event) => action.isPending && event.preventDefault()}
    >
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          action.mutate(new FormData(event.currentTarget));
        }}
      >
        <h2 id={titleId}>{canOperate ? title : common.notAllowed}</h2>
        {canOperate ? children : <p>{common.needsOperator(codes.role[role])}</p>}
        {action.error && <Failure error={action.error} />}
        <div className="row end">
          <button type="button" disabled={action.isPending} onClick={() => dialog.current?.close()}>
            {canOperate ? common.back : common.close}
          </button>
          {canOperate && (
            <button
              type="submit"
              className={look === "danger" ? "danger solid" : "primary"}
              disabled={action.isPending}
            >
              {action.isPending ? common.working : confirm}
            </button>
          )}
        </div>
      </form>
    </dialog>
  );
}
