package dev.tufa.connectors.email;

import static java.util.stream.Collectors.joining;

import dev.tufa.adapter.notice.Notice;
import dev.tufa.connectors.notify.Bulletin;
import dev.tufa.connectors.notify.Channel;
import dev.tufa.connectors.notify.ChartLinks;
import dev.tufa.connectors.sink.SinkSetup;
import dev.tufa.formats.text.Settings;
import jakarta.mail.Message;
import jakarta.mail.MessagingException;
import jakarta.mail.internet.AddressException;
import jakarta.mail.internet.InternetAddress;
import jakarta.mail.internet.MimeMessage;
import java.io.IOException;
import java.io.UnsupportedEncodingException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;

/** Sends notices as e-mail in plain text, each of them in full. */
public final class Email implements Channel {
  private static final int NOTICES_PER_MESSAGE = 1000;
  private static final String UTF_8 = StandardCharsets.UTF_8.name();

  private final SmtpServer server;
  private final InternetAddress from;
  private final InternetAddress[] to;
  private final ChartLinks links;

  public Email(SinkSetup setup) {
    Settings options = setup.options();
    server = new SmtpServer(options, setup.files());
    InternetAddress[] senders = addresses(options, "from");
    if (senders.length > 1) {
      throw options.invalid("from", "one address");
    }
    from = senders[0];
    to = addresses(options, "to");
    links = new ChartLinks(setup.console());
  }

  private static InternetAddress[] addresses(Settings options, String name) {
    try {
      InternetAddress[] addresses = InternetAddress.parse(options.required(name), true);
      for (InternetAddress address : addresses) {
        address.validate();
        address.setPersonal(address.getPersonal(), UTF_8);
      }
      if (addresses.length > 0) {
        return addresses;
      }
    } catch (AddressException | UnsupportedEncodingException e) {
      throw options.invalid(name, "e-mail addresses, with commas between (" + e.getMessage() + ")");
    }
    throw options.invalid(name, "an e-mail address");
  }

  @Override
  public String address() {
    return server.address();
  }

  @Override
  public String identity() {
    return address() + Arrays.toString(to);
  }

  @Override
  public Receiver receiver() {
    return Receiver.PEOPLE;
  }

  @Override
  public int fit(List<Notice> notices) {
    return Math.min(notices.size(), NOTICES_PER_MESSAGE);
  }

  @Override
  public String send(List<Notice> notices, String id) throws IOException {
    Bulletin bulletin = Bulletin.of(notices, NOTICES_PER_MESSAGE, links);
    MimeMessage message =
        new MimeMessage(server.session) {
          /** A mailbox drops a repeat that has the same id. */
          @Override
          protected void updateMessageID() throws MessagingException {
            setHeader("Message-ID", "<" + id + "@tufa.invalid>");
          }
        };
    try {
      message.setFrom(from);
      message.setRecipients(Message.RecipientType.TO, to);
      // A mail reader would decode what follows "=?".
      message.setSubject(bulletin.title().replace("=?", "= ?"), UTF_8);
      message.setHeader("Auto-Submitted", "auto-generated");
      message.setText(
          bulletin.lines().stream()
              .map(line -> line.text() + "\r\n" + (line.link() == null ? "" : line.link() + "\r\n"))
              .collect(joining("\r\n")),
          UTF_8);
      message.saveChanges();
    } catch (MessagingException e) {
      throw new IOException("Cannot write the e-mail", e);
    }
    return server.send(message, to);
  }
}
