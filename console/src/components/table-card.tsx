import type { ReactNode } from "react";
import { Card } from "./card.tsx";
import { Table, type TableProps } from "./table.tsx";

interface TableCardProps<Row> extends Omit<TableProps<Row>, "label"> {
  title: string;
  hint?: ReactNode;
}

/** A card that holds only a table. Screen readers get the card's title as the table's label. */
export function TableCard<Row>({ title, hint, ...table }: TableCardProps<Row>): ReactNode {
  return (
    <Card title={title} hint={hint}>
      <Table label={title} {...table} />
    </Card>
  );
}
