import * as Radix from "@radix-ui/react-dropdown-menu";
import { Check, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

interface MenuProps {
  trigger: ReactNode;
  align?: "start" | "end";
  children: ReactNode;
}

export function Menu({ trigger, align = "start", children }: MenuProps) {
  return (
    <Radix.Root modal={false}>
      <Radix.Trigger asChild>{trigger}</Radix.Trigger>
      <Radix.Portal>
        <Radix.Content
          className="menu"
          align={align}
          sideOffset={4}
          collisionPadding={8}
          onCloseAutoFocus={(event) => {
            // An item that moved the focus somewhere on purpose keeps it there.
            if (document.activeElement !== document.body) event.preventDefault();
          }}
        >
          {children}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

interface MenuItemProps {
  icon?: LucideIcon;
  aside?: string;
  /** One line below the name, which says what the item does. */
  hint?: string;
  disabled?: boolean;
  onSelect: () => void;
  children: ReactNode;
}

export function MenuItem({ icon: Icon, aside, hint, children, ...rest }: MenuItemProps) {
  return (
    <Radix.Item className="menu-item" {...rest}>
      {Icon && <Icon />}
      <span className="grow truncate">
        {children}
        {hint && <span className="menu-hint muted small">{hint}</span>}
      </span>
      {aside && <span className="muted small truncate">{aside}</span>}
    </Radix.Item>
  );
}

interface MenuChoicesProps {
  choices: string[];
  value: string;
  onChange: (value: string) => void;
}

export function MenuChoices({ choices, value, onChange }: MenuChoicesProps) {
  return (
    <Radix.RadioGroup value={value} onValueChange={onChange}>
      {[...new Set(choices)].map((choice) => (
        <Radix.RadioItem key={choice} value={choice} className="menu-item">
          <Check visibility={choice === value ? "visible" : "hidden"} />
          <span className="truncate">{choice}</span>
        </Radix.RadioItem>
      ))}
    </Radix.RadioGroup>
  );
}

interface MenuToggleProps {
  checked: boolean;
  disabled?: boolean;
  onChange: (checked: boolean) => void;
  children: ReactNode;
}

/** Leaves the menu open, so that several can be set. */
export function MenuToggle({ onChange, children, ...rest }: MenuToggleProps) {
  return (
    <Radix.CheckboxItem
      className="menu-item"
      onCheckedChange={onChange}
      onSelect={(event) => event.preventDefault()}
      {...rest}
    >
      <Check visibility={rest.checked ? "visible" : "hidden"} />
      <span className="truncate">{children}</span>
    </Radix.CheckboxItem>
  );
}

export const MenuSeparator = () => <Radix.Separator className="menu-separator" />;
