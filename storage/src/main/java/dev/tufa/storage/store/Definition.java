package dev.tufa.storage.store;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;

/** What the catalog knows of an object. The store gives none of it a meaning but the name. */
public record Definition(String kind, String name, String ddl, Map<String, String> properties) {
  public Definition {
    properties = Collections.unmodifiableMap(new LinkedHashMap<>(properties));
  }

  /** For an entry that no statement made, and that some kind of object keeps for its own use. */
  public static Definition hidden(String kind, String name, Map<String, String> properties) {
    return new Definition(kind, name, "", properties);
  }

  public boolean isHidden() {
    return ddl.isEmpty();
  }

  public Definition withProperties(Map<String, String> others) {
    return new Definition(kind, name, ddl, others);
  }
}
