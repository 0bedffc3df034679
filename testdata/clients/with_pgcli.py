"""Runs statements and backslash commands through pgcli, and completes names from what it read of the catalog."""
import os, tempfile

from pgcli.completion_refresher import CompletionRefresher
from pgcli.main import PGCli
from pgcli.pgcompleter import PGCompleter
from prompt_toolkit.document import Document

home = tempfile.TemporaryDirectory()
os.environ["XDG_CONFIG_HOME"] = home.name
cli = PGCli(pgclirc_file=home.name + "/config")
cli.connect_uri(os.environ["DATABASE_URL"])


def run(text):
    output, query = cli._evaluate_command(text)
    output = "\n".join(output)
    assert query.successful, output
    return output


run("""CREATE TYPE mood AS ENUM ('calm'); CREATE DOMAIN year AS int CHECK (VALUE > 0);
    CREATE TABLE artist (id serial PRIMARY KEY, name text DEFAULT 'unknown');
    CREATE TABLE album (id int PRIMARY KEY, artist_id int REFERENCES artist, released year CHECK (released < 3000));
    CREATE VIEW recent AS SELECT * FROM album; CREATE MATERIALIZED VIEW kept AS SELECT 1 AS one;
    CREATE FUNCTION age_of(released int, today int DEFAULT 2024) RETURNS int LANGUAGE sql AS 'SELECT today - released';
    INSERT INTO artist DEFAULT VALUES""")
for command, want in {
    "SELECT * FROM artist": "unknown", r"\d": "artist_id_seq", r"\d album": "album_artist_id_fkey", r"\d+ artist": "Referenced by",
    r"\d+ recent": "FROM album", r"\dt+": "album", r"\di": "album_pkey",
    r"\dv": "recent", r"\dm": "kept", r"\ds": "artist_id_seq", r"\df+ age*": "today integer DEFAULT 2024", r"\sf age_of": "today - released",
    r"\dT+": "calm", r"\dD+": "VALUE > 0", r"\dn+": "public", r"\du+": "postgres", r"\l+": "UTF8", r"\dx": "plpgsql",
    r"\db": "pg_default", r"\dF": "english", r"\ddp": "Owner", r"\dE": "Schema",
}.items():
    assert want in (output := run(command)), (command, output)

completer = PGCompleter(smart_completion=True)
for refresh in CompletionRefresher.refreshers.values():
    refresh(completer, cli.pgexecute)
for typed, want in {
    "SELECT * FROM rec": "recent", "SELECT * FROM album a WHERE a.": "released", "SELECT 1::moo": "mood", "SELECT age_": "age_of(",
    "SELECT * FROM album JOIN ": "artist ON artist.id = album.artist_id", r"\c ": "postgres",
}.items():
    offered = [c.text for c in completer.get_completions(Document(typed), None)]
    assert any(text.startswith(want) for text in offered), (typed, offered)
