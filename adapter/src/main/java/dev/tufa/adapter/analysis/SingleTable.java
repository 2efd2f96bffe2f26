package dev.tufa.adapter.analysis;

import dev.tufa.adapter.function.FunctionTable;
import dev.tufa.adapter.relation.Relation;
import java.util.Map;
import java.util.Set;

/** A scope in which a query can read one relation and nothing else. */
public record SingleTable(String name, Relation relation, FunctionTable functions)
    implements Scope {
  @Override
  public Set<String> names() {
    return Set.of(name);
  }

  @Override
  public Relation relation(String only) {
    return relation;
  }

  @Override
  public Map<String, Relation> systemTables() {
    return Map.of();
  }
}
