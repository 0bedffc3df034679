class CreateShop < ActiveRecord::Migration[6.1]
  def change
    %w[pgcrypto citext hstore pg_trgm].each { enable_extension _1 }
    create_table :authors, comment: "Those who write" do |t|
      t.citext :email, null: false, index: { unique: true }
      t.string :name, limit: 40, comment: "As printed"
      t.integer :books_count, default: 0, null: false
      t.hstore :links, default: {}
      t.inet :last_address
      t.timestamps default: -> { "CURRENT_TIMESTAMP" }
    end
    create_table :books do |t|
      t.references :author, foreign_key: { on_delete: :cascade }
      t.string :title, null: false
      t.string :isbn, index: { unique: true, where: "isbn IS NOT NULL" }
      t.integer :status, default: 0, limit: 2
      t.decimal :price, precision: 8, scale: 2, default: "9.5"
      t.string :tags, array: true, default: [], index: { using: :gin }
      t.jsonb :details, default: {}
      t.daterange :on_sale
      t.interval :reading_time
      t.binary :cover
      t.integer :lock_version, default: 0
      t.check_constraint "price >= 0", name: "priced"
    end
    create_table :reviews, id: :uuid do |t|
      t.references :subject, polymorphic: true
      t.text :body
      t.bit :flags, limit: 4
      t.money :reward
      t.point :place
      t.macaddr :device
      t.tsvector :words
    end
    create_table(:shelves) { |t| t.string :label }
    create_join_table(:books, :shelves) { |t| t.index %i[book_id shelf_id], unique: true }
  end
end
