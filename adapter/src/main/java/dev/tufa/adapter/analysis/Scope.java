package dev.tufa.adapter.analysis;

import dev.tufa.adapter.function.FunctionTable;
import dev.tufa.adapter.postgres.PgCatalog;
import dev.tufa.adapter.relation.Relation;
import java.util.Map;
import java.util.Set;

/** What the names in a query mean. */
public interface Scope {
  String PUBLIC = "public";
  String SYSTEM = "sys";

  /** The names of the user's streams, views and tables. */
  Set<String> names();

  /** Looks up one of {@link #names()}. */
  Relation relation(String name);

  Map<String, Relation> systemTables();

  FunctionTable functions();

  default PgCatalog postgres() {
    return PgCatalog.EMPTY;
  }
}
