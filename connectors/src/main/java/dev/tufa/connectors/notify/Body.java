package dev.tufa.connectors.notify;

import dev.tufa.adapter.notice.Notice;
import dev.tufa.connectors.sink.SinkSetup;

/** What a program gets of one notice, where no service dictates the form. Thread-safe. */
public interface Body {
  /** The option {@code body}, for that type of content, or else the row as JSON. */
  static Body of(SinkSetup setup, String contentType) {
    return setup.options().find(TemplateBody.OPTION) == null
        ? new RowBody(setup)
        : new TemplateBody(setup, contentType);
  }

  String text(Notice notice);

  Channel.Receiver receiver();
}
